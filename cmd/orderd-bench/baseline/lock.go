package baseline

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/ThreeDotsLabs/watermill-redisstream/pkg/redisstream"
	"github.com/go-redsync/redsync/v4"
	"github.com/go-redsync/redsync/v4/redis/goredis/v9"
	"github.com/redis/go-redis/v9"
)

// lockStore places an order by locking its SKUs, reading and writing back.
type lockStore struct {
	client *redis.Client
	locks  *redsync.Redsync
	// queues holds a *sync.Mutex for each SKU. Requests wait their turn here,
	// so the Redis lock is never polled and never idle: its best case.
	queues sync.Map
}

func newLockStore(client *redis.Client) *lockStore {
	return &lockStore{client: client, locks: redsync.New(goredis.NewPool(client))}
}

func (s *lockStore) place(ctx context.Context, o *order) (result outcome, err error) {
	// Sorted, so that two orders cannot each hold a lock that the other needs.
	skus := slices.Sorted(maps.Keys(o.units))
	for _, sku := range skus {
		entry, _ := s.queues.LoadOrStore(sku, new(sync.Mutex))
		queue := entry.(*sync.Mutex)
		queue.Lock()
		defer queue.Unlock()

		lock := s.locks.NewMutex("lock:"+sku, redsync.WithExpiry(time.Minute))
		if err := lock.LockContext(ctx); err != nil {
			return 0, err
		}
		defer func() {
			_, unlockErr := lock.UnlockContext(ctx)
			err = errors.Join(err, unlockErr)
		}()
	}
	return s.placeLocked(ctx, o, skus)
}

func (s *lockStore) placeLocked(ctx context.Context, o *order, skus []string) (outcome, error) {
	keys := []string{orderKey(o.ID)}
	for _, sku := range skus {
		keys = append(keys, StockKey(sku))
	}
	values, err := s.client.MGet(ctx, keys...).Result()
	if err != nil {
		return 0, err
	}
	if values[0] != nil {
		return repeated, nil
	}
	write := s.client.TxPipeline()
	for i, sku := range skus {
		text, known := values[i+1].(string)
		if !known {
			return soldOut, nil
		}
		available, err := strconv.ParseInt(text, 10, 64)
		if err != nil {
			return 0, err
		}
		if available < o.units[sku] {
			return soldOut, nil
		}
		write.Set(ctx, StockKey(sku), available-o.units[sku], 0)
	}
	first, second, err := o.events()
	if err != nil {
		return 0, err
	}
	write.Set(ctx, orderKey(o.ID), o.record, 0)
	write.Set(ctx, holdKey(o.ID), "", o.ExpiresAt.Sub(o.PlacedAt))
	write.ZAdd(ctx, DeadlinesKey, redis.Z{Score: float64(o.ExpiresAt.UnixMilli()), Member: o.ID})
	write.XAdd(ctx, &redis.XAddArgs{Stream: StreamKey, Values: []any{redisstream.UUIDHeaderKey, o.ID + "/1", "payload", first}})
	write.XAdd(ctx, &redis.XAddArgs{Stream: StreamKey, Values: []any{redisstream.UUIDHeaderKey, o.ID + "/2", "payload", second}})
	_, err = write.Exec(ctx)
	return placed, err
}
