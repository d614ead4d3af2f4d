-- The public views; docs/views.md describes them. TIME(column) is not SQL:
-- schema.go expands it to the RFC 3339 text of a column of Unix milliseconds.

CREATE VIEW orders AS
SELECT id, customer, status, total, currency, coupon, discount,
       TIME(placed_at) AS placed_at,
       TIME(expires_at) AS expires_at,
       TIME(paid_at) AS paid_at,
       TIME(fulfilled_at) AS fulfilled_at,
       payment_id, paid_amount, refunded_amount, grace AS grace_ms, metadata,
       last_seq AS seq, seq AS placed_seq
FROM order_rows;

CREATE VIEW order_lines AS
SELECT o.id AS order_id, l.sku, l.qty, l.unit_price, l.refunded_qty, l.line, l.status
FROM line_rows l JOIN order_rows o ON o.seq = l.order_seq;

CREATE VIEW stock AS
SELECT sku, on_hand, available, reserved, sold, short, waiting, per_customer, cap_group,
       TIME(starts_at) AS starts_at,
       TIME(ends_at) AS ends_at,
       pool
FROM stock_rows;

-- Lines of one SKU at different prices are one hold, shown at the first of them.
CREATE VIEW holds AS
SELECT l.sku, o.id AS order_id, o.customer,
       (SELECT sum(qty) FROM line_rows twin WHERE twin.order_seq = l.order_seq AND +twin.sku = l.sku) AS qty,
       TIME(o.expires_at) AS expires_at
FROM line_rows l JOIN order_rows o ON o.seq = l.order_seq
WHERE o.status = 'pending' AND l.status = 'pending'
  AND (l.line = 0 OR NOT EXISTS (
      SELECT 1 FROM line_rows twin WHERE twin.order_seq = l.order_seq AND twin.line < l.line AND +twin.sku = l.sku));

CREATE VIEW refunds_due AS
SELECT o.id AS order_id, d.payment_id, d.amount, d.currency, d.reason, TIME(d.at) AS at, d.seq
FROM due_rows d JOIN order_rows o ON o.seq = d.order_seq;

-- The second line of the join is always true. It shows the way from an order to its events.
CREATE VIEW events AS
SELECT e.seq, e.type, TIME(e.at) AS at, o.id AS order_id, e.payload, lower(hex(e.hash)) AS hash
FROM event_log e LEFT JOIN order_rows o ON o.seq = e.order_seq
 AND (e.seq IN (o.seq, o.seq + 1, o.seq + 2) OR (e.order_seq = o.seq AND e.seq > e.order_seq + 2));

CREATE VIEW coupons AS
SELECT id, customer, status, amount, campaign,
       TIME(issued_at) AS issued_at,
       TIME(expires_at) AS expires_at,
       order_id, redemption_id, last_seq AS seq
FROM coupon_rows;

CREATE VIEW stock_ledger AS
SELECT m.seq, e.at, m.sku, e.type, e.order_id, m.qty, m.on_hand, m.available, m.reserved, m.sold, m.short
FROM move_rows m JOIN events e ON e.seq = m.seq;

CREATE VIEW money_ledger AS
SELECT m.seq, TIME(m.at) AS at, o.id AS order_id, m.kind, m.payment_id, m.amount, m.currency, m.refund_id
FROM money_rows m JOIN order_rows o ON o.seq = m.order_seq;

CREATE VIEW expired_keys AS
SELECT key, db, TIME(at) AS at, inferred, server, TIME(deadline) AS deadline, key_bytes, seq
FROM key_rows;

CREATE VIEW order_counts AS
SELECT name AS status, n AS orders
FROM counters
WHERE name <> 'refunds_due' AND n > 0;

CREATE VIEW sales_per_sku AS
SELECT sku, orders, units, amount, refunded_units, refunded_amount
FROM sale_rows;

CREATE VIEW orders_per_minute AS
SELECT TIME(minute) AS minute, placed, paid, expired, cancelled,
       round(1.0 * placed_paid / placed, 4) AS conversion_rate,
       round(1.0 * placed_expired / placed, 4) AS expiry_rate,
       round(1.0 * lateness_sum_ms / expired, 1) AS mean_lateness_ms,
       CASE WHEN expired > 0 THEN lateness_max_ms END AS max_lateness_ms
FROM minute_rows;

CREATE VIEW expiring_orders AS
SELECT id, customer, total, currency, TIME(expires_at) AS expires_at,
       expires_at / 1000 - strftime('%s', 'now') AS seconds_left
FROM order_rows
WHERE status = 'pending' AND expires_at <= (strftime('%s', 'now') + 300) * 1000
ORDER BY order_rows.expires_at, seq;
