package feed

import (
	"cmp"
	"sync/atomic"

	"orderd/domain"
)

const (
	// readBytes is what one read of the history aims to stay under.
	readBytes = 2 << 20
	// firstRead is about as many of the largest events, which have 100 KB each.
	firstRead   = 32
	longestRead = 1000
)

// pace sizes each read by the one before, since a history can be asked only for a
// number of events. It speeds up by steps, so that large events that come after a
// quiet spell are not taken by the thousand.
type pace struct{ next atomic.Int64 }

func (p *pace) limit() int { return cmp.Or(int(p.next.Load()), firstRead) }

func (p *pace) saw(page []domain.Entry) {
	if len(page) > 0 {
		fitting := 1 + readBytes/(1+payloadBytes(page)/len(page))
		p.next.Store(int64(min(fitting, max(firstRead, 4*len(page)), longestRead)))
	}
}

func payloadBytes(page []domain.Entry) (total int) {
	for _, entry := range page {
		total += len(entry.Payload)
	}
	return total
}
