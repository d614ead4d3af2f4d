// Package api is the wire form of commands and their results, whatever carries
// them. HTTP routes, batches, the command stream, the client and the OpenAPI
// document all derive from its one table.
package api

import (
	"reflect"

	"orderd/adapters/config"
	"orderd/domain"
)

// Limits on a request.
const (
	MaxRequestBytes  = 1 << 20
	MaxBatchCommands = 1000
)

var (
	stock  = reflect.TypeFor[domain.StockView]()
	order  = reflect.TypeFor[domain.Order]()
	coupon = reflect.TypeFor[domain.Coupon]()
	clock  = reflect.TypeFor[domain.Clock]()
)

// Commands has a row for each command that users can send.
var Commands = []*Spec{
	row(Spec{
		Type: "set_stock", Route: "PUT /v1/stock/{sku}", Role: config.RoleAdmin,
		Result: stock, Summary: "Record a count of what is on the shelf",
	}, func(c *domain.SetStock) *string { return &c.SKU }),
	row(Spec{
		Type: "set_rules", Route: "PUT /v1/stock/{sku}/rules", Role: config.RoleAdmin,
		Result: stock, Summary: "Replace a SKU's sale rules",
	}, func(c *domain.SetRules) *string { return &c.SKU }),
	row(Spec{
		Type: "adjust_stock", Route: "POST /v1/stock/{sku}/adjust", Role: config.RoleAdmin,
		Result: stock, Summary: "Add units to the shelf, or take them off",
	}, func(c *domain.AdjustStock) *string { return &c.SKU }),
	row[domain.Place](Spec{
		Type: "place", Route: "POST /v1/orders", Role: config.RoleOrder,
		Result: order, Summary: "Place an order and hold its stock",
	}, nil),
	row(Spec{
		Type: "pay", Route: "POST /v1/orders/{order_id}/pay", Role: config.RoleOrder,
		Result: order, Summary: "Report a payment",
	}, func(c *domain.Pay) *string { return &c.OrderID }),
	row(Spec{
		Type: "cancel", Route: "POST /v1/orders/{order_id}/cancel", Role: config.RoleOrder,
		Result: order, Summary: "Cancel a pending or waiting order",
	}, func(c *domain.Cancel) *string { return &c.OrderID }),
	row(Spec{
		Type: "extend", Route: "POST /v1/orders/{order_id}/extend", Role: config.RoleOrder,
		Result: order, Summary: "Extend a pending hold",
	}, func(c *domain.Extend) *string { return &c.OrderID }),
	row(Spec{
		Type: "fulfill", Route: "POST /v1/orders/{order_id}/fulfill", Role: config.RoleAdmin,
		Result: order, Summary: "Mark a paid order as shipped",
	}, func(c *domain.Fulfill) *string { return &c.OrderID }),
	row(Spec{
		Type: "refund", Route: "POST /v1/orders/{order_id}/refund", Role: config.RoleAdmin,
		Result: order, Summary: "Refund an order, or settle a refund due",
	}, func(c *domain.Refund) *string { return &c.OrderID }),
	row[domain.IssueCoupon](Spec{
		Type: "issue_coupon", Route: "POST /v1/coupons", Role: config.RoleAdmin,
		Result: coupon, Summary: "Issue a coupon",
	}, nil),
	row(Spec{
		Type: "void_coupon", Route: "POST /v1/coupons/{coupon_id}/void", Role: config.RoleAdmin,
		Result: coupon, Summary: "Withdraw a coupon",
	}, func(c *domain.VoidCoupon) *string { return &c.CouponID }),
	row(Spec{
		Type: "redeem_coupon", Route: "POST /v1/coupons/{coupon_id}/redeem", Role: config.RoleOrder,
		Result: coupon, Summary: "Redeem a coupon without an order",
	}, func(c *domain.RedeemCoupon) *string { return &c.CouponID }),
	row[domain.AcceptClock](Spec{
		Type: "accept_clock", Route: "POST /v1/clock/accept", Role: config.RoleAdmin,
		Result: clock, Summary: "Accept the clock of Redis after a jump",
	}, nil),
}
