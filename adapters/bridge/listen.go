package bridge

import (
	"context"
	"sync"

	"orderd/domain"
)

// Listen expires what Redis announces, until ctx ends.
func (b *Bridge) Listen(ctx context.Context) {
	announced := make(chan domain.Key, 4*pageSize)
	var listener sync.WaitGroup
	defer listener.Wait()
	listener.Go(func() {
		defer close(announced)
		b.store.Notify(ctx, announced, b.log)
	})
	for first := range announced {
		keys := []domain.Key{first}
		for len(keys) < pageSize && len(announced) > 0 {
			keys = append(keys, <-announced)
		}
		if ctx.Err() == nil {
			b.expire(ByNotification, keys)
		}
	}
}
