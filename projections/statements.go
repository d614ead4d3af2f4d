package projections

// statements are the ways in which rows are written.
type statements struct {
	firstEvent, events, moves, money, dues, keys     *bulk
	plainOrders, wholeOrders, orderChanges           *bulk
	lines, refundedLines                             *bulk
	levels, rules, waiting                           *bulk
	coupons, couponChanges, counters, minutes, sales *bulk

	all []*bulk
}

func newStatements(c *conn) statements {
	var s statements
	upsert := func(table, columns, onConflict string) *bulk {
		b := newBulk(c, table, columns, onConflict)
		s.all = append(s.all, b)
		return b
	}
	insert := func(table, columns string) *bulk { return upsert(table, columns, "") }

	// SQLite numbers the events after a page's first, which spares it a search for each.
	const event = "type, at, order_seq, hash, payload"
	s.firstEvent = insert("event_log", "seq, "+event)
	s.events = insert("event_log", event)
	s.moves = insert("move_rows", "seq, sku, qty, on_hand, reserved, sold, available, short")
	s.money = insert("money_rows", "seq, at, order_seq, kind, payment_id, amount, currency, refund_id")
	s.dues = insert("due_rows", "seq, at, order_seq, payment_id, amount, currency, reason")
	s.keys = insert("key_rows", "seq, at, key, key_bytes, server, db, deadline, inferred")

	// Most new orders use half of the columns, and each bound value has a cost.
	const plain = "seq, id, customer, status, total, currency, placed_at, expires_at, last_seq"
	const later = "payment_id, paid_amount, paid_at, fulfilled_at, refunded_amount"
	s.plainOrders = insert("order_rows", plain)
	s.wholeOrders = insert("order_rows", plain+", coupon, discount, grace, metadata, "+later)
	// NULL leaves a column as it is: no event takes a value back.
	s.orderChanges = upsert("order_rows", "seq, status, expires_at, last_seq, "+later, `
		status = excluded.status,
		expires_at = coalesce(excluded.expires_at, expires_at),
		last_seq = excluded.last_seq,
		payment_id = coalesce(excluded.payment_id, payment_id),
		paid_amount = coalesce(excluded.paid_amount, paid_amount),
		paid_at = coalesce(excluded.paid_at, paid_at),
		fulfilled_at = coalesce(excluded.fulfilled_at, fulfilled_at),
		refunded_amount = coalesce(excluded.refunded_amount, refunded_amount)`)
	s.lines = insert("line_rows", "order_seq, line, lines_before, sku, status, qty, unit_price")
	s.refundedLines = upsert("line_rows", "order_seq, line, refunded_qty", "refunded_qty = excluded.refunded_qty")

	s.levels = upsert("stock_rows", "sku, on_hand, reserved, sold, available, short", `
		on_hand = excluded.on_hand, reserved = excluded.reserved, sold = excluded.sold,
		available = excluded.available, short = excluded.short`)
	s.rules = upsert("stock_rows", "sku, per_customer, cap_group, starts_at, ends_at, pool", `
		per_customer = excluded.per_customer, cap_group = excluded.cap_group,
		starts_at = excluded.starts_at, ends_at = excluded.ends_at, pool = excluded.pool`)
	s.waiting = upsert("stock_rows", "sku, waiting", "waiting = waiting + excluded.waiting")

	s.coupons = insert("coupon_rows",
		"seq, id, customer, status, amount, campaign, issued_at, expires_at, order_id, redemption_id, last_seq")
	s.couponChanges = upsert("coupon_rows", "seq, status, order_id, redemption_id, last_seq", `
		status = excluded.status, order_id = excluded.order_id,
		redemption_id = excluded.redemption_id, last_seq = excluded.last_seq`)

	s.counters = upsert("counters", "name, n", "n = n + excluded.n")
	s.minutes = upsert("minute_rows",
		"minute, placed, paid, expired, cancelled, placed_paid, placed_expired, lateness_sum_ms, lateness_max_ms", `
		placed = placed + excluded.placed,
		paid = paid + excluded.paid,
		expired = expired + excluded.expired,
		cancelled = cancelled + excluded.cancelled,
		placed_paid = placed_paid + excluded.placed_paid,
		placed_expired = placed_expired + excluded.placed_expired,
		lateness_sum_ms = lateness_sum_ms + excluded.lateness_sum_ms,
		lateness_max_ms = max(lateness_max_ms, excluded.lateness_max_ms)`)
	s.sales = upsert("sale_rows", "sku, orders, units, amount, refunded_units, refunded_amount", `
		orders = orders + excluded.orders,
		units = min(units + excluded.units, 0x7fffffffffffffff),
		amount = min(amount + excluded.amount, 0x7fffffffffffffff),
		refunded_units = min(refunded_units + excluded.refunded_units, 0x7fffffffffffffff),
		refunded_amount = min(refunded_amount + excluded.refunded_amount, 0x7fffffffffffffff)`)
	return s
}
