package projections

import (
	"math"

	"orderd/domain"
)

const (
	oneMinute = 60_000
	// dueCounter names the count of open refunds due, among those of the statuses.
	dueCounter = "refunds_due"
)

// minuteTotals counts what happened in a minute, and what has become of the
// orders that were placed in it.
type minuteTotals struct {
	placed, paid, expired, cancelled int64
	placedPaid, placedExpired        int64
	latenessSum, latenessMax         domain.Duration
}

type minutes map[domain.Time]*minuteTotals

func (m minutes) of(at domain.Time) *minuteTotals { return entry(m, at-at%oneMinute) }

// entry returns m[key], which it makes if it is missing.
func entry[K comparable, V any](m map[K]*V, key K) *V {
	if m[key] == nil {
		m[key] = new(V)
	}
	return m[key]
}

type saleTotals struct{ orders, units, amount, refundedUnits, refundedAmount int64 }

// totals is what one page adds to the running totals.
type totals struct {
	counters map[string]int64
	minutes  minutes
	waiting  map[string]int64
	sales    map[string]*saleTotals
}

func newTotals(p *page) *totals {
	return &totals{counters: map[string]int64{}, minutes: p.minutes, waiting: map[string]int64{}, sales: map[string]*saleTotals{}}
}

// needsLines reports whether count reads the lines of o.
func needsLines(was domain.Status, o *orderChange) bool {
	return was == domain.Waiting || o.PaidAt != 0 || len(o.refunded) > 0
}

// count moves o from the status that it was in, which is empty for a new order.
func (t *totals) count(was domain.Status, o *orderChange) {
	if was != "" {
		t.countStatus(o, was, -1)
	}
	t.countStatus(o, o.Status, +1)
	if o.PaidAt != 0 {
		t.minutes.of(o.PlacedAt).placedPaid++
		t.countSale(o.Lines)
	}
	for _, r := range o.refunded {
		sale := entry(t.sales, r.SKU)
		addCapped(&sale.refundedUnits, r.Qty)
		addCapped(&sale.refundedAmount, r.Qty*o.Lines[r.Line].UnitPrice)
	}
}

func (t *totals) countStatus(o *orderChange, status domain.Status, sign int64) {
	t.counters[string(status)] += sign
	if status == domain.Expired {
		t.minutes.of(o.PlacedAt).placedExpired += sign
	}
	if status == domain.Waiting {
		for _, l := range o.Lines {
			t.waiting[l.SKU] += sign * l.Qty
		}
	}
}

func (t *totals) countSale(lines []domain.Line) {
	counted := map[*saleTotals]bool{}
	for _, l := range lines {
		sale := entry(t.sales, l.SKU)
		if !counted[sale] {
			counted[sale] = true
			sale.orders++
		}
		addCapped(&sale.units, l.Qty)
		addCapped(&sale.amount, l.Qty*l.UnitPrice)
	}
}

// addCapped stops at the largest integer, as the SQL that adds to a stored sum
// does: absurd prices must not stop the views, or make them depend on page sizes.
func addCapped(sum *int64, n int64) { *sum += min(n, math.MaxInt64-*sum) }

func (w *writer) writeTotals(t *totals) {
	// Zeros too, or which rows exist would depend on where pages end.
	for _, status := range domain.Statuses {
		w.counters.add(string(status), t.counters[string(status)])
	}
	w.counters.add(dueCounter, t.counters[dueCounter])
	for minute, m := range t.minutes {
		w.minutes.add(int64(minute), m.placed, m.paid, m.expired, m.cancelled, m.placedPaid, m.placedExpired,
			int64(m.latenessSum), int64(m.latenessMax))
	}
	for sku, qty := range t.waiting {
		w.waiting.add(sku, qty)
	}
	for sku, s := range t.sales {
		w.sales.add(sku, s.orders, s.units, s.amount, s.refundedUnits, s.refundedAmount)
	}
}
