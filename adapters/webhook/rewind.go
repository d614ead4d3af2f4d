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

// Rewind makes every endpoint of a shop forget the events after seq last. A restore
// gives their numbers to other events, which would count as delivered.
func Rewind(ctx context.Context, conn *redisstore.Conn, shop string, last uint64) error {
	pattern := newLedger(nil, shop, "*").state
	master, err := conn.Master(ctx, pattern)
	if err != nil {
		return err
	}
	before, after, _ := strings.Cut(pattern, "*")
	states := master.Scan(ctx, 0, pattern, 5000).Iterator()
	for state := range states.Vals(ctx) {
		l := newLedger(master, shop, strings.TrimSuffix(strings.TrimPrefix(state, before), after))
		if err := rewindScript.Run(ctx, master, []string{l.state, l.pending, l.resend}, last).Err(); err != nil {
			return err
		}
	}
	return states.Err()
}
