package redisstore

import (
	"context"
	"fmt"

	"github.com/redis/go-redis/v9"

	"orderd/domain"
)

// barrierMillis is how long Redis waits for replicas or its disk. It is above the
// second that appendfsync everysec can take, and below replyTimeout.
const barrierMillis = 1700

// barrier returns once the history up to p will survive a crash or a failover.
// Nothing may be shown to anybody before that.
func (s *Store) barrier(ctx context.Context, p domain.Position) error {
	w, err := s.conn.currentWaits(ctx)
	if err != nil || w == (waits{}) || p.Seq <= s.durable.Load() {
		return err
	}
	// WAIT covers only what its own connection wrote, so the script writes. It
	// also shows that this server, which may be a new master, has p.
	pipe := s.client.Pipeline()
	hash := barrierScript.Eval(ctx, pipe, []string{s.keys.State, s.keys.Events}, entryID(p.Seq))
	var enough func() bool
	if w.aof {
		synced := redis.NewIntSliceCmd(ctx, "waitaof", 1, 0, barrierMillis)
		_ = pipe.Process(ctx, synced) // queues it
		enough = func() bool { return synced.Val()[0] == 1 }
	} else {
		acked := pipe.Do(ctx, "wait", w.replicas, barrierMillis)
		enough = func() bool { n, _ := acked.Int(); return n >= w.replicas }
	}
	if _, err := pipe.Exec(ctx); err != nil {
		return err
	}
	if hash.Val() != p.Hash.String() {
		return fmt.Errorf("event %d was lost before it was durable", p.Seq)
	}
	if !enough() {
		return fmt.Errorf("event %d has not reached the disk or every replica within %d ms", p.Seq, barrierMillis)
	}
	for known := s.durable.Load(); known < p.Seq && !s.durable.CompareAndSwap(known, p.Seq); {
		known = s.durable.Load()
	}
	return nil
}
