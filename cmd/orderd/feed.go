package main

import (
	"context"

	"orderd/adapters/feed"
)

func init() { features = append(features, wireFeeds) }

// wireFeeds gives each shop its live feed.
func wireFeeds(_ context.Context, d *daemon) error {
	for _, s := range d.shops {
		events := feed.New(s.history, s.lastSeq, s.log)
		d.readers.add(events.Run)
		d.api.AddFeed(s.name, events)
	}
	return nil
}

// lastSeq asks Redis, since another daemon may have written last.
func (s *shop) lastSeq(ctx context.Context) (uint64, error) {
	snapshot, err := s.store.Load(ctx, nil)
	if err != nil {
		return 0, err
	}
	return snapshot.Head.Seq, nil
}
