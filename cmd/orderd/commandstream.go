package main

import (
	"context"

	"orderd/adapters/commandstream"
)

func init() { features = append(features, wireCommandStream) }

// wireCommandStream runs each shop's command stream. No other program reaches the
// private Redis, so there it would only wait.
func wireCommandStream(_ context.Context, d *daemon) error {
	if d.cfg.Redis.Private() {
		return nil
	}
	for _, s := range d.shops {
		d.senders.add(commandstream.New(s.store, s.writer, s.log).Run)
	}
	return nil
}
