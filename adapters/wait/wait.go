// Package wait is time.Sleep for code that must stop with its context.
package wait

import (
	"context"
	"time"
)

// For returns after d or once ctx ends, and reports whether ctx still lasts.
func For(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err() == nil
}
