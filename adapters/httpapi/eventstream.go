package httpapi

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"orderd/adapters/api"
	"orderd/adapters/feed"
	"orderd/adapters/writer"
	"orderd/domain"
)

const (
	eventStreamType = "text/event-stream"
	// streamPage bounds what one stream holds while it writes.
	streamPage = 200
	// stallLimit is how long a reader may leave a write unfinished before it is dropped.
	stallLimit = 5 * time.Second
	// lastWords is the time that a stopping daemon gives a stream to end cleanly.
	lastWords = 100 * time.Millisecond
)

// streamEvents sends server-sent events until the reader leaves or stalls, or the daemon stops.
func (s *Server) streamEvents(w http.ResponseWriter, r *http.Request, shop *Shop, events *feed.Feed, q eventQuery) {
	// A browser that reconnects repeats its first URL, so the header is the later word.
	if refusal := q.startAfter("Last-Event-ID", r.Header.Get("Last-Event-ID")); refusal != nil {
		Refuse(w, refusal)
		return
	}
	shop.streams.Add(1)
	defer shop.streams.Add(-1)
	// With the requests that may wait in the room, this leaves connections for payments.
	if most := max(1, s.settings.MaxConnections/5); s.openStreams() > most {
		Refuse(w, domain.Refuse(writer.CodeOverloaded, "%d event streams are open, which is a fifth of http.max_connections", most))
		return
	}
	ctx := r.Context()
	follower, err := events.Follow(ctx)
	if err != nil {
		Refuse(w, unreadableEvents(err))
		return
	}
	defer follower.Close()
	stream := &eventStream{w: w, control: http.NewResponseController(w), source: follower, filter: q.filter, at: q.after}
	if !q.hasAfter {
		stream.at = follower.Head
	}
	if stream.at > follower.Head {
		Refuse(w, domain.Refuse(domain.CodeInvalid, "cannot resume after event %d: this shop's history ends at event %d", stream.at, follower.Head))
		return
	}
	// Once the status is sent, a fault can only be shown by hanging up.
	if _, err := follower.Read(ctx, stream.at, 1); err != nil {
		Refuse(w, unreadableEvents(err))
		return
	}

	w.Header().Set("Content-Type", eventStreamType)
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Accel-Buffering", "no") // or nginx holds events back
	defer context.AfterFunc(ctx, func() { _ = stream.control.SetWriteDeadline(time.Now().Add(lastWords)) })()
	stream.send(ctx, "retry: 1000\n\n")
	if !q.hasAfter {
		stream.sendPosition(ctx)
	}
	for stream.flush(); stream.err == nil && ctx.Err() == nil; {
		stream.advance(ctx)
	}
}

func (s *Server) openStreams() int {
	open := 0
	for _, shop := range s.shops {
		open += int(shop.streams.Load())
	}
	return open
}

type eventStream struct {
	w       http.ResponseWriter
	control *http.ResponseController
	source  *feed.Follower
	filter  feed.Filter

	// at is the last event looked at, and passed says that the filter held it back.
	at     uint64
	passed bool
	// unflushed says that something has been sent since the time flushed.
	unflushed bool
	flushed   time.Time
	// err ends the stream.
	err error
}

// advance sends the next page, or waits for one until a heartbeat is due.
func (s *eventStream) advance(ctx context.Context) {
	var page []domain.Entry
	if page, s.err = s.source.Read(ctx, s.at, streamPage); s.err != nil {
		return
	}
	for _, entry := range page {
		if s.at, s.passed = entry.Seq, !s.filter.Picks(entry.Type, entry.Payload); !s.passed {
			s.send(ctx, "id: %d\ndata: %s\n\n", entry.Seq, entry.Payload)
		}
	}
	if len(page) == 0 {
		untilHeartbeat, cancel := context.WithDeadline(ctx, s.flushed.Add(api.HeartbeatEvery))
		_ = s.source.Await(untilHeartbeat, s.at) // it fails only when its context ends
		cancel()
	}
	if time.Since(s.flushed) >= api.HeartbeatEvery {
		s.send(ctx, ": alive\n\n")
		if s.passed {
			s.sendPosition(ctx)
		}
	}
	s.flush()
}

// sendPosition sends an id without data, which is no event but is where a client resumes.
func (s *eventStream) sendPosition(ctx context.Context) {
	s.send(ctx, "id: %d\n\n", s.at)
	s.passed = false
}

// send replaces the server's write timeout, which would cut a healthy stream.
func (s *eventStream) send(ctx context.Context, format string, args ...any) {
	if s.err == nil {
		s.err = ctx.Err()
	}
	if s.err == nil {
		s.err = s.control.SetWriteDeadline(time.Now().Add(stallLimit))
	}
	if s.err == nil {
		_, s.err = fmt.Fprintf(s.w, format, args...)
		s.unflushed = true
	}
}

func (s *eventStream) flush() {
	if s.err == nil && s.unflushed {
		s.err = s.control.Flush()
		s.unflushed, s.flushed = false, time.Now()
	}
}
