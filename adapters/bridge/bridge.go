// Package bridge turns deadlines into Expire commands, by two triggers: Redis's
// volatile expired notifications, and a timer on the earliest deadline. Either is
// enough alone, and the domain makes whichever comes second a no-op.
package bridge

import (
	"log/slog"
	"sync/atomic"
	"time"

	"orderd/adapters/redisstore"
	"orderd/adapters/writer"
	"orderd/domain"
)

// The senders that events name for the two triggers.
const (
	ByNotification = "bridge"
	ByTimer        = "timer"
)

// pageSize is the most deadlines that one request expires.
const pageSize = 1000

// Bridge watches one shop's deadlines.
type Bridge struct {
	store  *redisstore.Store
	writer *writer.Writer
	log    *slog.Logger
	// turned is when the timer last began a round, in Unix nanoseconds.
	turned atomic.Int64
}

// New returns a bridge. Listen and RunTimer run its two triggers.
func New(store *redisstore.Store, w *writer.Writer, log *slog.Logger) *Bridge {
	return &Bridge{store: store, writer: w, log: log}
}

// LastRound returns when the timer last began a round. A healthy one does so
// several times a second.
func (b *Bridge) LastRound() time.Time { return time.Unix(0, b.turned.Load()) }

// expire reports whether every command was carried out. One that was not keeps
// its deadline, so the timer comes back to it.
func (b *Bridge) expire(by string, keys []domain.Key) bool {
	commands := make([]domain.Command, len(keys))
	for i, key := range keys {
		commands[i] = &domain.Expire{Key: key}
	}
	results, refusal := b.writer.Submit(writer.Request{By: by, Commands: commands})
	for _, result := range results {
		if result.Refusal != nil {
			return false
		}
	}
	return refusal == nil
}
