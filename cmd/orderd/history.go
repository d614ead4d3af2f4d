package main

import (
	"orderd/adapters/config"
	"orderd/adapters/redisstore"
	"orderd/adapters/stream"
)

// historyOf returns all of a shop's events, from the first.
func historyOf(_ config.Config, _ string, store *redisstore.Store) (stream.LiveSource, error) {
	return store, nil
}
