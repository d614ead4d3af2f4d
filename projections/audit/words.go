package audit

import (
	"fmt"
	"strconv"
	"strings"

	"orderd/domain"
)

// describe says what e did, with users' text in quotes. Of a stock event it tells the
// move of sku, or all moves if sku is empty.
func describe(e *domain.Event, sku string) string {
	switch d := e.Data.(type) {
	case *domain.OrderPlaced:
		return describePlaced(d)
	case *domain.OrderPromoted:
		return fmt.Sprintf("got its turn on the waiting list; held until %s", d.ExpiresAt)
	case *domain.OrderExtended:
		return fmt.Sprintf("extended until %s", d.ExpiresAt)
	case *domain.OrderPaid:
		return fmt.Sprintf("paid %s with payment %q", money(d.Amount, d.Currency), d.PaymentID) + clause(d.Late, ", after it had expired")
	case *domain.OrderExpired:
		return fmt.Sprintf("expired unpaid, %s after its deadline of %s", e.At.Sub(d.Deadline), d.Deadline)
	case *domain.OrderCancelled:
		return "cancelled" + because(d.Reason)
	case *domain.OrderFulfilled:
		return "fulfilled"
	case *domain.OrderRefunded:
		return fmt.Sprintf("refunded %s of payment %q with refund %q; %s refunded in all",
			money(d.Amount, d.Currency), d.PaymentID, d.RefundID, money(d.RefundedAmount, d.Currency))
	case *domain.RefundDue:
		return fmt.Sprintf("payment %q of %s was not applied (%s), and is due back", d.PaymentID, money(d.Amount, d.Currency), d.Reason)
	case *domain.RefundSettled:
		return fmt.Sprintf("payment %q of %s, which was due back, was returned with refund %q", d.PaymentID, money(d.Amount, d.Currency), d.RefundID)
	case *domain.CouponHeld:
		return fmt.Sprintf("coupon %q held", d.CouponID)
	case *domain.CouponRedeemed:
		return fmt.Sprintf("coupon %q redeemed", d.CouponID)
	case *domain.CouponReleased:
		return fmt.Sprintf("coupon %q released", d.CouponID)
	case *domain.CouponExpired:
		return fmt.Sprintf("coupon %q expired, %s after its deadline of %s", d.CouponID, e.At.Sub(d.Deadline), d.Deadline)
	case *domain.RulesSet:
		return "rules set: " + describeRules(d.Rules)
	case domain.StockEvent:
		return describeMoves(d, sku)
	default:
		return string(e.Type)
	}
}

func describePlaced(d *domain.OrderPlaced) string {
	var lines []string
	for _, l := range d.Lines {
		lines = append(lines, fmt.Sprintf("%d of %q", l.Qty, l.SKU)+clause(l.UnitPrice != 0, " at %d", l.UnitPrice))
	}
	life := "held"
	if d.Status == domain.Waiting {
		life = "on the waiting list"
	}
	return "placed" + clause(d.Customer != "", " for %q", d.Customer) + clause(len(lines) > 0, ": %s", strings.Join(lines, ", ")) +
		clause(d.Total+d.Discount > 0, "; total %s", money(d.Total, d.Currency)) +
		clause(d.Coupon != "", " after %d off with coupon %q", d.Discount, d.Coupon) +
		fmt.Sprintf("; %s until %s", life, d.ExpiresAt) + clause(d.Grace > 0, ", with %s of grace", d.Grace)
}

func describeMoves(event domain.StockEvent, sku string) string {
	var told []string
	for _, m := range event.StockMoves() {
		if sku == "" || m.SKU == sku {
			told = append(told, fmt.Sprintf("%s%s (%s)", describeMove(event, m), clause(sku == "", " of %q", m.SKU), describeLevels(m.Levels)))
		}
	}
	return strings.Join(told, "; ")
}

func describeMove(event domain.StockEvent, m domain.Move) string {
	var verb string
	switch d := event.(type) {
	case *domain.StockSet:
		return fmt.Sprintf("counted %d%s, a change of %+d", d.Counted, clause(d.AsOf != 0, " as of %s", d.AsOf), m.Qty)
	case *domain.StockAdjusted:
		return fmt.Sprintf("adjusted by %+d with adjustment %q%s", m.Qty, d.ID, because(d.Reason))
	case *domain.StockReserved:
		verb = "reserved"
	case *domain.StockReleased:
		verb = "released"
	case *domain.StockSold:
		verb = "sold"
	case *domain.StockShipped:
		verb = "shipped"
	case *domain.StockReturned:
		verb = "restocked"
	case *domain.StockWrittenOff:
		verb = "wrote off"
	case *domain.StockDrawn:
		verb = "issued as coupons"
	}
	return fmt.Sprintf("%s %d", verb, m.Qty)
}

func describeLevels(l domain.Levels) string {
	return fmt.Sprintf("on hand %d, available %d, reserved %d, sold %d", l.OnHand, l.Available(), l.Reserved, l.Sold) +
		clause(l.Short() > 0, ", short %d", l.Short())
}

func describeRules(r domain.Rules) string {
	text := clause(r.PerCustomer != 0, ", %d per customer", r.PerCustomer) + clause(r.CapGroup != "", ", cap group %q", r.CapGroup) +
		clause(r.StartsAt != 0, ", on sale from %s", r.StartsAt) + clause(r.EndsAt != 0, ", on sale until %s", r.EndsAt) +
		clause(r.Pool, ", a pool of coupons")
	if text == "" {
		return "none"
	}
	return strings.TrimPrefix(text, ", ")
}

// DescribeOrder says where an order stands.
func DescribeOrder(o *domain.Order) string {
	currency := o.Currency
	return fmt.Sprintf("order %q is %s", o.ID, o.Status) + clause(domain.Deadline(o) != 0, " until %s", o.ExpiresAt) +
		fmt.Sprintf(": total %s, paid %s, refunded %s", money(o.Total, currency), money(o.PaidAmount, currency), money(o.RefundedAmount, currency))
}

// DescribeStock says where a SKU stands.
func DescribeStock(s *domain.StockView) string {
	return fmt.Sprintf("SKU %q has %s", s.SKU, describeLevels(s.Levels)) + clause(s.Waiting > 0, ", waiting %d", s.Waiting) +
		clause(s.Rules != domain.Rules{}, "; rules: %s", describeRules(s.Rules))
}

func money(amount int64, currency string) string {
	return strconv.FormatInt(amount, 10) + clause(currency != "", " %s", currency)
}

func because(reason string) string { return clause(reason != "", ", reason %q", reason) }

func clause(wanted bool, format string, args ...any) string {
	if !wanted {
		return ""
	}
	return fmt.Sprintf(format, args...)
}
