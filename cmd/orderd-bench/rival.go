package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"orderd/cmd/orderd-bench/baseline"
)

// eventsPerOrder is the same for orderd and the baselines: OrderPlaced and StockReserved.
const eventsPerOrder = 2

// seller is what orderd and a baseline have in common.
type seller interface {
	address() string
	// stock puts units of each of the first skus SKUs on the shelf.
	stock(ctx context.Context, skus int, units int64) error
	// verify checks that the store holds exactly so many orders and reserved units, and has oversold nothing.
	verify(ctx context.Context, want holdings) error
}

// holdings is what a store has taken.
type holdings struct{ orders, units int }

// rival is a running baseline, with a Redis of its own.
type rival struct {
	addr     string
	redis    *redisServer
	database string
	skus     int
	units    int64
}

func (b *bench) withRival(ctx context.Context, kind baseline.Kind, work func(*rival) error) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	return b.withRedis(ctx, func(redis *redisServer) error {
		return b.withFolder(string(kind), func(dir string) error {
			database := filepath.Join(dir, "orders.db")
			p, addr, err := startServer(ctx, dir, self, "baseline", string(kind),
				"--redis", redis.url, "--database", database, "--connections", strconv.Itoa(b.connections))
			if err != nil {
				return err
			}
			defer p.stop()
			return work(&rival{addr: addr, redis: redis, database: database})
		})
	})
}

func (r *rival) address() string { return r.addr }

func (r *rival) stock(ctx context.Context, skus int, units int64) error {
	r.skus, r.units = skus, units
	counts := make(map[string]string, skus)
	for i := range skus {
		counts[baseline.StockKey(skuName(i))] = strconv.FormatInt(units, 10)
	}
	return r.redis.MSet(ctx, counts).Err()
}

func (r *rival) verify(ctx context.Context, want holdings) error {
	keys := make([]string, r.skus)
	for i := range keys {
		keys[i] = baseline.StockKey(skuName(i))
	}
	read := r.redis.Pipeline()
	counts, orders, events := read.MGet(ctx, keys...), read.ZCard(ctx, baseline.DeadlinesKey), read.XLen(ctx, baseline.StreamKey)
	if _, err := read.Exec(ctx); err != nil {
		return err
	}
	got := holdings{orders: int(orders.Val())}
	for i, count := range counts.Val() {
		left, err := strconv.ParseInt(fmt.Sprint(count), 10, 64)
		if err != nil || left < 0 {
			return fmt.Errorf("%s is oversold or lost: %v", keys[i], count)
		}
		got.units += int(r.units - left)
	}
	if got != want || int(events.Val()) != want.orders*eventsPerOrder {
		return fmt.Errorf("the replies add up to %+v, but Redis has %+v and %d events", want, got, events.Val())
	}
	return nil
}

// drain returns the textbook projection's best case, in orders a second: the
// load has stopped, and Redis no longer syncs on each of the subscriber's reads and acks.
func (r *rival) drain(ctx context.Context, orders int, limit time.Duration) (float64, error) {
	db, err := openViews(r.database)
	if err != nil {
		return 0, err
	}
	defer db.Close()
	if err := r.redis.ConfigSet(ctx, "appendfsync", "everysec").Err(); err != nil {
		return 0, err
	}
	first, err := applied(ctx, db)
	if err != nil {
		return 0, err
	}
	last, start := first, time.Now()
	for last < orders*eventsPerOrder && (last == first || time.Since(start) < limit) {
		if time.Since(start) > limit+time.Minute {
			return 0, errors.New("the projection has stalled")
		}
		if err := sleep(ctx, limit/100); err != nil {
			return 0, err
		}
		if last, err = applied(ctx, db); err != nil {
			return 0, err
		}
	}
	if last == first {
		return 0, errors.New("the load left no backlog to drain; use more connections")
	}
	return float64(last-first) / eventsPerOrder / time.Since(start).Seconds(), nil
}

func applied(ctx context.Context, db *sql.DB) (events int, err error) {
	err = db.QueryRowContext(ctx, `SELECT coalesce(max(seq), 0) FROM events`).Scan(&events)
	return events, err
}
