package projections

import (
	"context"
	"database/sql"
	"strconv"

	"orderd/domain"
)

// Coupons lists a customer's coupons, or everybody's if customer is empty, newest first.
func (r *Reader) Coupons(ctx context.Context, customer string, p Paging) (List[domain.Coupon], error) {
	before, err := p.before()
	if err != nil {
		return List[domain.Coupon]{}, err
	}
	pick, args := `WHERE seq < ? ORDER BY seq DESC`, []any{before}
	if customer != "" {
		pick, args = `INDEXED BY coupon_by_customer WHERE customer = ? AND seq < ? ORDER BY seq >> 14 DESC, seq DESC`, []any{customer, before}
	}
	return listOf(ctx, r.pool, p, func(row *sql.Rows, k *domain.Coupon) (cursor string, err error) {
		err = row.Scan(&cursor, &k.ID, &k.Customer, &k.Status, &k.Amount, &k.Campaign, &k.IssuedAt, &k.ExpiresAt,
			&k.OrderID, &k.RedemptionID, &k.Seq)
		return cursor, err
	}, `SELECT seq, id, coalesce(customer, ''), status, amount, coalesce(campaign, ''), issued_at, expires_at,
		coalesce(order_id, ''), coalesce(redemption_id, ''), last_seq FROM coupon_rows `+pick+` LIMIT ?`, args...)
}

// RefundDue is a payment that was not applied, and has not been given back yet.
type RefundDue struct {
	OrderID string `json:"order_id"`
	domain.RefundDue
	At  domain.Time `json:"at"`
	Seq uint64      `json:"seq"`
}

// RefundsDue lists the open refunds due, newest first.
func (r *Reader) RefundsDue(ctx context.Context, p Paging) (List[RefundDue], error) {
	before, err := p.before()
	if err != nil {
		return List[RefundDue]{}, err
	}
	return listOf(ctx, r.pool, p, func(row *sql.Rows, d *RefundDue) (string, error) {
		err := row.Scan(&d.Seq, &d.At, &d.OrderID, &d.PaymentID, &d.Amount, &d.Currency, &d.Reason)
		return strconv.FormatUint(d.Seq, 10), err
	}, `SELECT d.seq, d.at, o.id, d.payment_id, d.amount, coalesce(d.currency, ''), d.reason
		FROM due_rows d CROSS JOIN order_rows o ON o.seq = d.order_seq WHERE d.seq < ? ORDER BY d.seq DESC LIMIT ?`, before)
}
