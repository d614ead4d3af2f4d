package projections

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/ThreeDotsLabs/watermill/message"

	"orderd/domain"
)

// Feed returns a subscriber to the events that follow seq after. The subscriber
// must send them in order, each with its hash as the UUID, and await each ack.
// Its Close returns the error that cut it short, if any.
type Feed func(after uint64) message.Subscriber

// A supply calls accept on each event that follows seq after, one at a time. It
// stops at its end, at accept's first error, or when ctx is done.
type supply func(ctx context.Context, after uint64, accept func(payload []byte, hash domain.Hash) error) error

// route is the supply that runs a feed through a Watermill router.
func (feed Feed) route(ctx context.Context, after uint64, accept func([]byte, domain.Hash) error) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	subscriber := feed(after)
	// The router waits for the handler without limit only if told to.
	router, err := message.NewRouter(message.RouterConfig{CloseTimeout: 1<<63 - 1}, nil)
	if err != nil {
		return err
	}
	router.AddConsumerHandler("views", "events", subscriber, func(msg *message.Message) (err error) {
		// The router answers an error or a panic by asking for the message again.
		// Neither would go away, and nothing may be skipped, so both end the run.
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("panic in a handler: %v\n%s", cause, debug.Stack())
			}
			if err != nil {
				stop(err)
			}
		}()
		hash, err := domain.ParseHash(msg.UUID)
		if err != nil {
			return err
		}
		return accept(msg.Payload, hash)
	})
	err = router.Run(ctx)
	return cmp.Or(context.Cause(ctx), errors.Join(err, subscriber.Close()))
}
