package redisstore

import (
	"slices"
	"sort"
	"sync"

	"orderd/domain"
)

// recentBytes bounds the payloads in recentEntries.
const recentBytes = 8 << 20

// recentEntries is a gapless run of the latest entries that this process made
// durable. Readers that keep up are served from it, which spares Redis sending
// every event straight back.
type recentEntries struct {
	mu sync.Mutex
	// commits has the entries of each commit, oldest first.
	commits [][]domain.Entry
	bytes   int
}

func (r *recentEntries) add(entries []domain.Entry) {
	if len(entries) == 0 {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if n := len(r.commits); n > 0 && lastSeq(r.commits[n-1])+1 != entries[0].Seq {
		r.commits, r.bytes = nil, 0
	}
	r.commits = append(r.commits, entries)
	for r.bytes += payloadBytes(entries); r.bytes > recentBytes; {
		r.bytes -= payloadBytes(r.commits[0])
		r.commits[0], r.commits = nil, r.commits[1:]
	}
}

// after returns up to limit of the entries that follow seq, or none if it lacks the first.
func (r *recentEntries) after(seq uint64, limit int) []domain.Entry {
	r.mu.Lock()
	defer r.mu.Unlock()
	i := sort.Search(len(r.commits), func(i int) bool { return lastSeq(r.commits[i]) > seq })
	if i == len(r.commits) || seq+1 < r.commits[i][0].Seq {
		return nil
	}
	entries := slices.Clip(r.commits[i][seq+1-r.commits[i][0].Seq:])
	for _, later := range r.commits[i+1:] {
		if len(entries) >= limit {
			break
		}
		entries = append(entries, later...)
	}
	return slices.Clip(entries[:min(limit, len(entries))])
}

func lastSeq(entries []domain.Entry) uint64 { return entries[len(entries)-1].Seq }

func payloadBytes(entries []domain.Entry) (n int) {
	for i := range entries {
		n += cap(entries[i].Payload)
	}
	return n
}
