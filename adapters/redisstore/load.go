package redisstore

import (
	"context"

	"github.com/redis/go-redis/v9"

	"orderd/domain"
)

// Snapshot is the head and some records as they were at one instant.
type Snapshot struct {
	Head Head
	// Now is Redis's clock just after that instant.
	Now domain.Time
	// Records has the stored form for each key asked for, or "" if there is none.
	Records []string
	// Queued says that daemons are taking turns to write.
	Queued bool
}

// Load reads the head and the records at keys atomically, and returns once that
// head is durable.
func (s *Store) Load(ctx context.Context, keys []domain.Key) (Snapshot, error) {
	args := make([]any, 0, 3+len(keys))
	args = append(args, "hmget", s.keys.State, headField)
	for _, key := range keys {
		args = append(args, key.String())
	}
	values, clock, err := s.load(ctx, args, false)
	if redis.HasErrorPrefix(err, "NOSCRIPT") {
		values, clock, err = s.load(ctx, args, true)
	}
	if err != nil {
		return Snapshot{}, scriptError(err)
	}
	head, err := parseHead(values[0])
	if err != nil {
		return Snapshot{}, err
	}
	snapshot := Snapshot{Head: head, Now: domain.TimeOf(parseTime(clock)), Records: values[1:], Queued: clock[2] != ""}
	return snapshot, s.barrier(ctx, head.Position)
}

func (s *Store) load(ctx context.Context, hmget []any, wholeScript bool) (values, clock []string, err error) {
	master, err := s.conn.Master(ctx, s.keys.State)
	if err != nil {
		return nil, nil, err
	}
	pipe := master.Pipeline()
	records := redis.NewStringSliceCmd(ctx, hmget...)
	_ = pipe.Process(ctx, records) // queues it
	now := queueScript(ctx, pipe, clockScript, wholeScript, []string{s.keys.State, s.keys.Events}, domain.FormatVersion, s.keys.turns)
	if _, err := pipe.Exec(ctx); err != nil {
		return nil, nil, err
	}
	clock, err = now.StringSlice()
	return records.Val(), clock, err
}
