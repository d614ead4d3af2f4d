package httpapi

import (
	"context"
	"errors"
	"net/http"
	"time"

	"orderd/adapters/api"
	"orderd/adapters/writer"
	"orderd/domain"
	"orderd/projections"
)

// catchUpLimit is how long a list waits for the views to show what was committed
// before it was asked for.
const catchUpLimit = time.Second

// viewRead returns the body of a reply that is read from the views.
type viewRead func(r *http.Request, q Query) (any, error)

func (shop *Shop) fromViews(read viewRead, parameters ...string) Handler {
	return func(w http.ResponseWriter, r *http.Request, _ *Caller) {
		q, refusal := ParseQuery(r, parameters...)
		if refusal != nil {
			Refuse(w, refusal)
			return
		}
		if err := shop.ProjectionError(); err != nil {
			Refuse(w, domain.Refuse(writer.CodeUnavailable, "the views have stopped: %v", err))
			return
		}
		shop.awaitViews(r.Context())
		body, err := read(r, q)
		respondOr(w, body, err, "cannot read the views")
	}
}

// respondOr answers with body, or with err: a refusal as it is, and any other as
// the reason for being unavailable.
func respondOr(w http.ResponseWriter, body any, err error, failure string) {
	if refusal, refused := errors.AsType[*domain.Refusal](err); refused {
		Refuse(w, refusal)
	} else if err != nil {
		Refuse(w, domain.Refuse(writer.CodeUnavailable, "%s: %v", failure, err))
	} else {
		Respond(w, body)
	}
}

func (shop *Shop) awaitViews(ctx context.Context) {
	head, giveUp := shop.Writer.Mark.Position().Seq, time.Now().Add(catchUpLimit)
	for shop.Views.Checkpoint().Seq < head && ctx.Err() == nil && time.Now().Before(giveUp) {
		time.Sleep(2 * time.Millisecond)
	}
}

func (q Query) paging() projections.Paging {
	return projections.Paging{Cursor: q.Get("after"), Limit: q.Limit}
}

// items keeps an empty page from being written as null.
func items[T any](list projections.List[T]) ([]T, api.Paging) {
	return append([]T{}, list.Items...), api.Paging{Next: list.Next}
}

func (shop *Shop) listOrders(r *http.Request, q Query) (any, error) {
	filter := projections.OrderFilter{Status: domain.Status(q.Get("status")), Customer: q.Get("customer"), SKU: q.Get("sku")}
	list, err := shop.Views.Orders(r.Context(), filter, q.paging())
	var page api.OrderPage
	page.Orders, page.Paging = items(list)
	return page, err
}

func (shop *Shop) listStock(r *http.Request, q Query) (any, error) {
	list, err := shop.Views.Stock(r.Context(), q.paging())
	var page api.StockPage
	page.Stock, page.Paging = items(list)
	return page, err
}

func (shop *Shop) listCoupons(r *http.Request, q Query) (any, error) {
	list, err := shop.Views.Coupons(r.Context(), q.Get("customer"), q.paging())
	var page api.CouponPage
	page.Coupons, page.Paging = items(list)
	return page, err
}

// RefundsDuePage answers GET /v1/refunds_due.
type RefundsDuePage struct {
	RefundsDue []projections.RefundDue `json:"refunds_due"`
	api.Paging
}

func (shop *Shop) listRefundsDue(r *http.Request, q Query) (any, error) {
	list, err := shop.Views.RefundsDue(r.Context(), q.paging())
	var page RefundsDuePage
	page.RefundsDue, page.Paging = items(list)
	return page, err
}

func (shop *Shop) orderEvents(r *http.Request, _ Query) (any, error) {
	id := r.PathValue("order_id")
	entries, err := shop.Views.OrderEvents(r.Context(), id)
	if err == nil && len(entries) == 0 {
		// The store knows whether there is no such order, or the views lag behind it.
		if refusal := shop.Writer.Do("", &domain.Lookup{Key: domain.OrderKey(id)}).Refusal; refusal != nil {
			return nil, refusal
		}
		shop.awaitViews(r.Context())
		if entries, err = shop.Views.OrderEvents(r.Context(), id); err == nil && len(entries) == 0 {
			err = errors.New("they do not have this order yet")
		}
	}
	var page api.EventPage
	for _, entry := range entries {
		page.Events = append(page.Events, entry.Payload)
	}
	return page, err
}
