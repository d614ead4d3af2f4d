package archive

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"orderd/adapters/stream"
	"orderd/domain"
)

// maxUnread is how many readers can be inside the archive at once before one of
// them has to decode a segment twice.
const maxUnread = 4

// History is an archive and the stream that continues it. It is safe for
// concurrent use, and while the stream is being trimmed: an event is in the
// archive before it leaves the stream, and is looked for in the other order.
type History struct {
	stream.LiveSource
	folder Folder

	// trimmed is the last event known to have left the stream. It only saves asking.
	trimmed atomic.Uint64
	// archived is the last event that was read from the archive.
	archived atomic.Uint64

	mu sync.Mutex
	// unread has the rests of the segments that are being read.
	unread [][]domain.Entry
}

// NewHistory joins folder, which is "" if there is no archive, and live.
func NewHistory(folder Folder, live stream.LiveSource) *History {
	return &History{LiveSource: live, folder: folder}
}

// Read implements [stream.Source]. If the next event is in neither place, or its
// segment is damaged, the error is [ErrBroken].
func (h *History) Read(ctx context.Context, after uint64, limit int) ([]domain.Entry, error) {
	if after < h.trimmed.Load() {
		if page, _ := h.readArchive(after, limit); len(page) > 0 {
			return page, ctx.Err()
		}
	}
	live, err := h.LiveSource.Read(ctx, after, limit)
	switch {
	case err != nil || len(live) > 0 && live[0].Seq == after+1:
		return live, err
	case len(live) == 0 && after > h.archived.Load():
		return nil, nil // a reader at the end of the stream, which the archive is behind
	}
	page, err := h.readArchive(after, limit)
	switch {
	case err != nil || len(live) == 0:
		return page, err
	case len(page) > 0:
		h.trimmed.Store(live[0].Seq - 1)
		return page, nil
	case h.folder == "":
		return nil, fmt.Errorf("event %d is missing: the stream goes on at event %d, and archive.dir is not set; %w",
			after+1, live[0].Seq, ErrBroken)
	}
	return nil, fmt.Errorf("event %d is missing: the stream goes on at event %d, and the archive has no %s; %w",
		after+1, live[0].Seq, h.folder.Path(after+1), ErrBroken)
}

func (h *History) readArchive(after uint64, limit int) ([]domain.Entry, error) {
	if h.folder == "" {
		return nil, nil
	}
	entries := h.takeUnread(after + 1)
	if entries == nil {
		var err error
		if entries, err = h.folder.from(after + 1); len(entries) == 0 {
			return nil, err
		}
	}
	n := min(limit, len(entries))
	h.keepUnread(entries[n:])
	h.archived.Store(max(h.archived.Load(), entries[n-1].Seq))
	return entries[:n:n], nil
}

func (h *History) takeUnread(seq uint64) []domain.Entry {
	h.mu.Lock()
	defer h.mu.Unlock()
	for i, rest := range h.unread {
		if skip := seq - rest[0].Seq; seq >= rest[0].Seq && skip < uint64(len(rest)) {
			h.unread = slices.Delete(h.unread, i, i+1)
			return rest[skip:]
		}
	}
	return nil
}

func (h *History) keepUnread(rest []domain.Entry) {
	if len(rest) == 0 {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.unread = append(h.unread, rest); len(h.unread) > maxUnread {
		h.unread = slices.Delete(h.unread, 0, 1)
	}
}
