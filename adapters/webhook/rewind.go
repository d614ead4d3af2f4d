package webhook

import (
	"context"
	"strings"

	"github.com/redis/go-redis/v9"

	"orderd/adapters/redisstore"
)

var rewindScript = redis.NewScript(`#!lua flags=allow-oom
	local last = tonumber(ARGV[1])
	if tonumber(redis.call('HGET', KEYS[1], 'cursor') or 0) <= last then return 0 end
	for _, seq in ipairs(redis.call('HKEYS', KEYS[2])) do
		if tonumber(seq) > last then redis.call('HDEL', KEYS[2], seq) end
	end
	redis.call('ZREMRANGEBYSCORE', KEYS[3], '(' .. ARGV[1], '+inf')
	return redis.call('HSET', KEYS[1], 'cursor', ARGV[1], 'owner', '')`)

var unenrolScript = redis.NewScript(`#!lua flags=allow-oom
	if redis.call('HGET', KEYS[1], 'cursor') ~= '0' then return 0 end
	return redis.call('DEL', KEYS[1])`)

// Rewind makes every endpoint of a shop forget the events after seq last. A restore
// gives their numbers to other events, which would count as delivered.
func Rewind(ctx context.Context, conn *redisstore.Conn, shop string, last uint64) error {
	return eachLedger(ctx, conn, shop, func(l ledger) error {
		return rewindScript.Run(ctx, l.client, []string{l.state, l.pending, l.resend}, last).Err()
	})
}

// Unenrol makes each endpoint of a shop that is still at the start of history new
// again. It then gets the events from the daemon's next start on, and not all those
// that a restore has put in before.
func Unenrol(ctx context.Context, conn *redisstore.Conn, shop string) error {
	return eachLedger(ctx, conn, shop, func(l ledger) error {
		return unenrolScript.Run(ctx, l.client, []string{l.state}).Err()
	})
}

// eachLedger visits the ledgers that Redis has, of configured endpoints or not.
func eachLedger(ctx context.Context, conn *redisstore.Conn, shop string, visit func(ledger) error) error {
	pattern := newLedger(nil, shop, "*").state
	master, err := conn.Master(ctx, pattern)
	if err != nil {
		return err
	}
	before, after, _ := strings.Cut(pattern, "*")
	states := master.Scan(ctx, 0, pattern, 5000).Iterator()
	for state := range states.Vals(ctx) {
		if err := visit(newLedger(master, shop, strings.TrimSuffix(strings.TrimPrefix(state, before), after))); err != nil {
			return err
		}
	}
	return states.Err()
}
