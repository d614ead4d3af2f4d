// Package baseline holds the three usual ways to take orders on Redis, which
// the benchmark compares orderd with: a lock, a Lua script, and that script
// with a stock Watermill projection.
package baseline

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/segmentio/encoding/json"
)

// Kind names a baseline.
type Kind string

// The baselines.
const (
	Lock     Kind = "lock"
	Lua      Kind = "lua"
	Textbook Kind = "textbook"
)

// Config says what to serve, and where.
type Config struct {
	Kind     Kind
	Listen   string
	RedisURL string
	// Database is the SQLite file that Textbook projects into.
	Database string
	// Connections sizes the Redis pool. With one for each client, no request
	// waits for another, and Redis shares each fsync among as many as it can.
	Connections int
}

// outcome is the HTTP status that an attempt to place an order earns.
type outcome int

const (
	placed   outcome = http.StatusCreated
	repeated outcome = http.StatusOK
	soldOut  outcome = http.StatusConflict
)

type placer interface {
	place(ctx context.Context, o *order) (outcome, error)
}

// Serve answers POST /v1/orders and GET /readyz until ctx ends.
func Serve(ctx context.Context, cfg Config) error {
	options, err := redis.ParseURL(cfg.RedisURL)
	if err != nil {
		return err
	}
	const forSubscriber = 4
	options.PoolSize = cfg.Connections + forSubscriber
	client := redis.NewClient(options)
	defer client.Close()

	failed := make(chan error, 2)
	var store placer
	switch cfg.Kind {
	case Lock:
		store = newLockStore(client)
	case Lua:
		store = luaStore{client}
	case Textbook:
		store = luaStore{client}
		views, err := openViews(ctx, cfg.Database)
		if err != nil {
			return err
		}
		defer views.db.Close()
		go func() { failed <- views.follow(ctx, client) }()
	default:
		return fmt.Errorf("unknown baseline %q", cfg.Kind)
	}

	mux := http.NewServeMux()
	mux.HandleFunc("GET /readyz", func(http.ResponseWriter, *http.Request) {})
	mux.HandleFunc("POST /v1/orders", placeHandler(store))
	server := &http.Server{Addr: cfg.Listen, Handler: mux, ReadHeaderTimeout: time.Minute}
	defer server.Close()
	go func() { failed <- server.ListenAndServe() }()
	select {
	case <-ctx.Done():
		return nil
	case err := <-failed:
		return err
	}
}

func placeHandler(store placer) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, 1<<20))
		var o *order
		if err == nil {
			o, err = parseOrder(body, time.Now())
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		result, err := store.place(context.WithoutCancel(r.Context()), o)
		if err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		reply := o.record
		if result == soldOut {
			reply = []byte(`{"code":"out_of_stock"}`)
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(int(result))
		_, _ = w.Write(reply) // A client that left has nobody to tell.
	}
}

func parseOrder(body []byte, now time.Time) (*order, error) {
	o := &order{TTL: "15m"}
	if err := json.Unmarshal(body, o); err != nil {
		return nil, err
	}
	ttl, err := time.ParseDuration(o.TTL)
	if err != nil {
		return nil, err
	}
	if o.ID == "" || len(o.Lines) == 0 || ttl <= 0 {
		return nil, errors.New("an order needs an id, lines and a positive ttl")
	}
	o.units = make(map[string]int64, len(o.Lines))
	for _, l := range o.Lines {
		if l.Qty <= 0 {
			return nil, errors.New("qty must be positive")
		}
		o.units[l.SKU] += l.Qty
		o.Total += l.Qty * l.UnitPrice
	}
	o.PlacedAt = now.UTC().Truncate(time.Millisecond)
	o.Status, o.ExpiresAt, o.TTL = "pending", o.PlacedAt.Add(ttl), ""
	o.record, err = json.Marshal(o)
	return o, err
}
