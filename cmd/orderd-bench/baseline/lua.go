package baseline

import (
	"context"
	_ "embed"

	"github.com/redis/go-redis/v9"
)

//go:embed place.lua
var placeSource string

var placeScript = redis.NewScript(placeSource)

// luaStore places an order with one script call.
type luaStore struct{ client *redis.Client }

func (s luaStore) place(ctx context.Context, o *order) (outcome, error) {
	first, second, err := o.events()
	if err != nil {
		return 0, err
	}
	keys := []string{orderKey(o.ID), holdKey(o.ID), DeadlinesKey, StreamKey}
	args := []any{o.ID, o.record, o.ExpiresAt.UnixMilli(), first, second}
	for sku, qty := range o.units {
		keys, args = append(keys, StockKey(sku)), append(args, qty)
	}
	status, err := placeScript.Run(ctx, s.client, keys, args...).Int()
	return outcome(status), err
}
