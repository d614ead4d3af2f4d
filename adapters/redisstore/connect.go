package redisstore

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
)

// replyTimeout is how long one attempt waits for Redis before it counts as lost.
const replyTimeout = 2 * time.Second

// Target says where a Redis is, and what is asked of it.
type Target struct {
	// URL names an outside Redis. If it is empty, Socket is the path of a Unix socket.
	URL, Socket string
	// TLS replaces the defaults of a rediss:// URL.
	TLS        *tls.Config
	Durability Durability
}

// Conn is a pool of connections to one Redis, which the stores of all shops share.
type Conn struct {
	Client redis.UniversalClient

	db int
	// dials counts new connections: any of them may lead to a restarted server.
	dials   atomic.Uint64
	fitness fitness
}

// Connect prepares a Conn. It does not wait for the server.
func Connect(_ context.Context, target Target) (*Conn, error) {
	options := &redis.Options{Network: "unix", Addr: target.Socket}
	if target.URL != "" {
		var err error
		if options, err = redis.ParseURL(target.URL); err != nil {
			if withURL := (*url.Error)(nil); errors.As(err, &withURL) {
				err = errors.New("it cannot be parsed") // the original quotes the password
			}
			return nil, fmt.Errorf("redis.url is not a URL such as redis://host:6379/0: %w", err)
		}
	}
	if options.TLSConfig != nil && target.TLS != nil {
		serverName := options.TLSConfig.ServerName
		options.TLSConfig = target.TLS.Clone()
		options.TLSConfig.ServerName = serverName
	}
	c := &Conn{db: options.DB, fitness: fitness{asked: target.Durability}}
	options.MaxRetries = -1 // only the caller knows whether sending again is safe
	options.DialerRetries = 1
	options.DialTimeout, options.ReadTimeout, options.WriteTimeout = replyTimeout, replyTimeout, replyTimeout
	options.ContextTimeoutEnabled = true
	options.PoolSize = max(options.PoolSize, 64)
	options.Protocol = 2
	options.OnConnect = func(context.Context, *redis.Conn) error {
		c.dials.Add(1)
		return nil
	}
	c.Client = redis.NewClient(options)
	return c, nil
}

// Close closes the connections, which also ends blocked reads.
func (c *Conn) Close() error { return c.Client.Close() }
