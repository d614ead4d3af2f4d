package httpapi

import (
	"sync/atomic"

	"orderd/adapters/api"
	"orderd/adapters/config"
	"orderd/adapters/writer"
	"orderd/domain"
	"orderd/projections"
)

// Shop is what the API needs of one shop.
type Shop struct {
	Name   string
	Writer *writer.Writer
	Views  *projections.DB
	// ProjectionError says why the views have stopped, or returns nil.
	ProjectionError func() error

	// streams counts the event streams that are open.
	streams atomic.Int64
}

// AddShop serves a shop's commands and reads.
func (s *Server) AddShop(shop *Shop) {
	s.shops = append(s.shops, shop)
	for _, spec := range api.Commands {
		s.HandleShop(shop.Name, spec.Route, spec.Role, shop.command(spec))
	}
	s.HandleShop(shop.Name, "POST /v1/commands", config.RoleOrder, shop.batch)
	for route, handler := range map[string]Handler{
		"GET /v1/status":                   shop.status,
		"GET /v1/orders/{order_id}":        shop.lookup("order_id", domain.OrderKey),
		"GET /v1/stock/{sku}":              shop.lookup("sku", domain.StockKey),
		"GET /v1/coupons/{coupon_id}":      shop.lookup("coupon_id", domain.CouponKey),
		"GET /v1/orders":                   shop.fromViews(shop.listOrders, "limit", "after", "status", "customer", "sku"),
		"GET /v1/stock":                    shop.fromViews(shop.listStock, "limit", "after"),
		"GET /v1/coupons":                  shop.fromViews(shop.listCoupons, "limit", "after", "customer"),
		"GET /v1/refunds_due":              shop.fromViews(shop.listRefundsDue, "limit", "after"),
		"GET /v1/orders/{order_id}/events": shop.fromViews(shop.orderEvents),
	} {
		s.HandleShop(shop.Name, route, config.RoleRead, handler)
	}
}
