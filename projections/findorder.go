package projections

import (
	"context"
	"strconv"

	"orderd/domain"
)

// OrderStory returns an order with its events, oldest first, or nil if it is
// unknown. The order is read last, so it is never older than they are.
func (r *Reader) OrderStory(ctx context.Context, id string) (*domain.Order, []domain.Entry, error) {
	events, err := r.OrderEvents(ctx, id)
	if len(events) == 0 {
		return nil, nil, err
	}
	list, err := r.Orders(ctx, OrderFilter{}, Paging{Cursor: strconv.FormatUint(events[0].Seq+1, 10), Limit: 1})
	if len(list.Items) == 0 || err != nil {
		return nil, nil, err
	}
	return &list.Items[0], events, nil
}
