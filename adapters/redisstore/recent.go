package redisstore

import (
	"slices"
	"sync"

	"orderd/domain"
)

// recentBytes bounds the payloads in recentEntries.
const recentBytes = 8 << 20

// recentEntries is a gapless run of the latest entries that this process made
// durable. Readers that keep up are served from it, which spares Redis sending
// every event straight back.
type recentEntries struct {
	mu      sync.Mutex
	entries []domain.Entry
	bytes   int
}

func (r *recentEntries) add(entries []domain.Entry) {
	if len(entries) == 0 {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if n := len(r.entries); n > 0 && r.entries[n-1].Seq+1 != entries[0].Seq {
		r.entries, r.bytes = nil, 0
	}
	r.entries = append(r.entries, entries...)
	for _, e := range entries {
		r.bytes += cap(e.Payload)
	}
	for r.bytes > recentBytes {
		r.bytes -= cap(r.entries[0].Payload)
		r.entries = r.entries[1:]
	}
}

func (r *recentEntries) after(seq uint64, limit int) []domain.Entry {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.entries) == 0 || seq+1 < r.entries[0].Seq || seq >= r.entries[len(r.entries)-1].Seq {
		return nil
	}
	rest := r.entries[seq+1-r.entries[0].Seq:]
	return slices.Clip(rest[:min(limit, len(rest))])
}
