package bridge

import (
	"context"
	"slices"
	"time"

	"orderd/domain"
)

// longestSleep bounds how late the timer learns of a deadline that another daemon
// set, which matters only once that daemon is gone.
const longestSleep = 100 * time.Millisecond

// RunTimer expires each deadline as it comes, until ctx ends.
func (b *Bridge) RunTimer(ctx context.Context) {
	sleep := time.NewTimer(0)
	defer sleep.Stop()
	var previous []domain.Key
	for ctx.Err() == nil {
		b.turned.Store(time.Now().UnixNano())
		// The writer logs what is wrong with Redis; the timer only tries again.
		due, wait, err := b.store.Due(ctx, pageSize)
		if err != nil {
			wait = longestSleep
		}
		// The same page twice is leftover work, which rings Sooner at each step, or a
		// deadline that nothing clears, which must not make the timer spin.
		again := slices.Equal(due, previous)
		if previous = due; len(due) > 0 && b.expire(ByTimer, due) && !again {
			continue
		}
		sleep.Reset(min(wait, longestSleep))
		select {
		case <-ctx.Done():
		case <-sleep.C:
		case <-b.store.Sooner():
		}
	}
}
