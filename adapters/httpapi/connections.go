package httpapi

import (
	"context"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// idleGrace is how long a connection may stay unused while all are taken.
	idleGrace  = 2 * time.Second
	sweepEvery = 250 * time.Millisecond
)

// connections keeps some of the limited connections free. A newcomer, who may bring
// a payment, would otherwise wait to be accepted for as long as the others stay.
type connections struct {
	limit int
	open  atomic.Int64
	// idleSince maps each net.Conn to an *atomic.Int64: the Unix nanoseconds since
	// which it has had no request, or zero.
	idleSince sync.Map
}

func (c *connections) track(conn net.Conn, state http.ConnState) {
	if state == http.StateNew {
		c.open.Add(1)
		c.idleSince.Store(conn, new(atomic.Int64))
	}
	since, _ := c.idleSince.Load(conn)
	switch state {
	case http.StateNew, http.StateIdle:
		since.(*atomic.Int64).Store(time.Now().UnixNano())
	case http.StateActive:
		since.(*atomic.Int64).Store(0)
	case http.StateClosed, http.StateHijacked:
		c.open.Add(-1)
		c.idleSince.Delete(conn)
	}
}

// thinOut ends each connection with its answer while nine tenths are taken.
func (c *connections) thinOut(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if c.open.Load()*10 > int64(c.limit)*9 {
			w.Header().Set("Connection", "close")
		}
		next.ServeHTTP(w, r)
	}
}

func (c *connections) closeIdleWhileFull(ctx context.Context) {
	ticker := time.NewTicker(sweepEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		if c.open.Load() < int64(c.limit) {
			continue
		}
		for conn, since := range c.idleSince.Range {
			if nanos := since.(*atomic.Int64).Load(); nanos != 0 && time.Since(time.Unix(0, nanos)) > idleGrace {
				// Its reader fails and closes it. Closing a TLS connection here could block.
				_ = conn.(net.Conn).SetReadDeadline(time.Now())
			}
		}
	}
}
