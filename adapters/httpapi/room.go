package httpapi

import (
	"context"
	"errors"
	"io"
	"net/http"
	"sync/atomic"

	"orderd/adapters/writer"
	"orderd/domain"
)

const (
	// smallBody is the size up to which a body is always taken. A payment is smaller.
	smallBody = 4 << 10
	// bodyBudget bounds the bytes of all other bodies whose requests are under way.
	bodyBudget = 48 << 20
	// largeBody is the size from which a body must leave half of the budget to
	// smaller ones, such as batches of payments.
	largeBody = 128 << 10
)

var (
	errNoRoom  = errors.New("no room for the body")
	errBodies  = domain.Refuse(writer.CodeOverloaded, "too many large requests are under way; try again shortly")
	errWaiting = domain.Refuse(writer.CodeOverloaded, "too many requests are waiting already; try again shortly")
)

// room bounds what the commands under way in all shops can take up.
type room struct {
	bodyBytes atomic.Int64
	// waiting counts the requests that are not essential. They may hold only part of
	// the connections, so that a payment always finds one.
	waiting    atomic.Int64
	maxWaiting int64
}

type roomKey struct{}

// withRoom gives the requests that are served under ctx one room to share.
func withRoom(ctx context.Context, maxConnections int) context.Context {
	return context.WithValue(ctx, roomKey{}, &room{maxWaiting: max(1, int64(maxConnections)*3/4)})
}

// visit is one request's share of the room, which it keeps until it is answered.
type visit struct {
	room *room
	body io.Reader
	// read counts the body's bytes, and charged those that count against the budget.
	read, charged int64
	queued        bool
}

func enter(r *http.Request) *visit {
	shared, served := r.Context().Value(roomKey{}).(*room)
	if !served { // ServeHTTP was called without Serve
		shared = &room{maxWaiting: 1}
	}
	return &visit{room: shared}
}

// Read reads the body, and charges for bytes as they come: a length that is only
// announced takes no memory, and must not keep others out.
func (v *visit) Read(p []byte) (int, error) {
	n, err := v.body.Read(p)
	if v.read += int64(n); v.read <= smallBody {
		return n, err
	}
	total := v.room.bodyBytes.Add(v.read - v.charged)
	if v.charged = v.read; total > bodyBudget || v.read > largeBody && total > bodyBudget/2 {
		return n, errNoRoom
	}
	return n, err
}

// queue takes a place among the requests that are not essential.
func (v *visit) queue() *domain.Refusal {
	if v.room.waiting.Add(1) > v.room.maxWaiting {
		v.room.waiting.Add(-1)
		return errWaiting
	}
	v.queued = true
	return nil
}

func (v *visit) leave() {
	if v.queued {
		v.room.waiting.Add(-1)
	}
	if v.charged > 0 {
		v.room.bodyBytes.Add(-v.charged)
	}
	v.queued, v.charged = false, 0
}
