package projections

import (
	"cmp"
	"context"
	"errors"
	"math"

	"github.com/ThreeDotsLabs/watermill/message"

	"orderd/domain"
)

// Feed returns a subscriber to the events that follow seq after. The subscriber
// must send them in order, many to a message as by [domain.WithPage], and await each
// ack. Its Close returns the error that cut it short, if any.
type Feed func(after uint64) message.Subscriber

// A supply calls accept on each event that follows seq after, one at a time. It
// stops at its end, at accept's first error, or when ctx is done.
type supply func(ctx context.Context, after uint64, accept func(domain.Entry) error) error

var errLimitReached = errors.New("the run has reached its limit")

// upTo ends a supply after event last, whatever follows it.
func (events supply) upTo(last uint64) supply {
	return func(ctx context.Context, after uint64, accept func(domain.Entry) error) error {
		if after >= last {
			return nil
		}
		err := events(ctx, after, func(entry domain.Entry) error {
			err := accept(entry) // which refuses a gap, so counting is enough
			if after++; err == nil && after == last {
				return errLimitReached
			}
			return err
		})
		if errors.Is(err, errLimitReached) {
			return nil
		}
		return err
	}
}

// route is the supply that runs a feed through a Watermill router.
func (feed Feed) route(ctx context.Context, after uint64, accept func(domain.Entry) error) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	subscriber := feed(after)
	// With a shorter timeout, Run could return while a handler is at work.
	router, err := message.NewRouter(message.RouterConfig{CloseTimeout: math.MaxInt64}, nil)
	if err != nil {
		return err
	}
	router.AddConsumerHandler("views", "events", subscriber, func(msg *message.Message) error {
		err := context.Cause(ctx)
		for page := domain.PageIn(msg.Context()); len(page) > 0 && err == nil; page = page[1:] {
			err = accept(page[0])
		}
		if err != nil {
			stop(err) // sending it again would not help, and nothing may be skipped
		}
		return err
	})
	err = errors.Join(router.Run(ctx), subscriber.Close())
	return cmp.Or(context.Cause(ctx), err)
}
