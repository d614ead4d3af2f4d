package main

import (
	"context"

	"orderd/adapters/dashboard"
)

func init() { features = append(features, wireDashboard) }

func wireDashboard(_ context.Context, d *daemon) error {
	var shops []dashboard.Shop
	for _, s := range d.shops {
		shops = append(shops, dashboard.Shop{Name: s.name, Views: s.views.Reader, Now: s.writer.Now})
	}
	dashboard.Serve(d.api, shops)
	return nil
}
