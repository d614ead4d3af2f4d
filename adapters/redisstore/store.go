// Package redisstore keeps a shop's events, records and deadlines in Redis. It
// knows no business rule: records are opaque, and a commit is conditional only
// on the head of the history.
package redisstore

import (
	"sync/atomic"

	"github.com/redis/go-redis/v9"
)

// Store is one shop's part of a Redis. It is safe for concurrent use.
type Store struct {
	conn    *Conn
	client  redis.UniversalClient
	keys    Keys
	ttlKeys bool

	// durable is the highest sequence number known to survive a crash or failover.
	durable atomic.Uint64
	recent  recentEntries
	alarm   alarm
}

// Options say which shop a Store serves, and how.
type Options struct {
	Shop string
	// TTLKeys gives each deadline a key whose expiry Redis announces.
	TTLKeys bool
}

// New returns a shop's store on conn.
func New(conn *Conn, o Options) *Store {
	return &Store{
		conn: conn, client: conn.Client, keys: KeysOf(o.Shop), ttlKeys: o.TTLKeys,
		alarm: alarm{ring: make(chan struct{}, 1)},
	}
}

// Keys returns the names of the shop's Redis keys.
func (s *Store) Keys() Keys { return s.keys }
