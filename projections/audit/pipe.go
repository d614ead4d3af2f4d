package audit

import (
	"cmp"
	"context"
)

// pipeDepth is how many pages one stage may be ahead of the next.
const pipeDepth = 4

// pipe runs produce on a goroutine of its own, and consume on what it sends. All
// that was sent before produce failed is consumed, so the earliest fault wins.
func pipe[Page any](ctx context.Context, produce func(ctx context.Context, send func(Page) error) error, consume func(Page) error) error {
	producing, stop := context.WithCancel(ctx)
	defer stop()
	pages := make(chan Page, pipeDepth)
	var produceErr, consumeErr error
	go func() {
		defer close(pages)
		produceErr = produce(producing, func(page Page) error {
			pages <- page
			return producing.Err()
		})
	}()
	for page := range pages {
		if consumeErr == nil && ctx.Err() == nil {
			if consumeErr = consume(page); consumeErr != nil {
				stop()
			}
		}
	}
	return cmp.Or(ctx.Err(), consumeErr, produceErr)
}
