package projections

import (
	"context"
	"database/sql"
	"math"
	"strconv"

	"orderd/domain"
)

// Limits on the length of a page of a list.
const (
	DefaultLimit = 100
	MaxLimit     = 1000
)

// Paging picks one page of a list.
type Paging struct {
	// Cursor is the Next of the page before, or empty for the first.
	Cursor string
	// Limit is DefaultLimit if zero, and is cut to MaxLimit.
	Limit int
}

// List is one page of a list. A list call's error is a *[domain.Refusal] if its
// cursor or filter is not valid.
type List[T any] struct {
	Items []T
	// Next is the cursor of the next page, or empty on the last.
	Next string
}

// rows is how many rows to ask for: one more than fit shows that a page follows.
func (p Paging) rows() int {
	if p.Limit <= 0 {
		return DefaultLimit + 1
	}
	return min(p.Limit, MaxLimit) + 1
}

// before reads the cursor of a list that is newest first.
func (p Paging) before() (int64, error) {
	if p.Cursor == "" {
		return math.MaxInt64, nil
	}
	seq, err := strconv.ParseInt(p.Cursor, 10, 64)
	if err != nil || seq < 1 {
		return 0, domain.Refuse(domain.CodeInvalid, "cursor %.64q is not one that this list gave out", p.Cursor)
	}
	return seq, nil
}

// listOf runs a query that ends in "LIMIT ?". Scan also returns the row's cursor.
func listOf[T any](ctx context.Context, db querier, p Paging, scan func(*sql.Rows, *T) (string, error), query string, args ...any) (List[T], error) {
	var cursors []string
	items, err := collect(ctx, db, func(row *sql.Rows, item *T) error {
		cursor, err := scan(row, item)
		cursors = append(cursors, cursor)
		return err
	}, query, append(args, p.rows())...)
	if n := len(items); n == p.rows() {
		return List[T]{Items: items[:n-1], Next: cursors[n-2]}, nil
	}
	return List[T]{Items: items}, err
}

// Stock lists SKUs in the order of their bytes.
func (r *Reader) Stock(ctx context.Context, p Paging) (List[domain.StockView], error) {
	return r.pickStock(ctx, p, `sku > ?`, p.Cursor)
}

// Coupons lists a customer's coupons, or everybody's if customer is empty, newest first.
func (r *Reader) Coupons(ctx context.Context, customer string, p Paging) (List[domain.Coupon], error) {
	before, err := p.before()
	if err != nil {
		return List[domain.Coupon]{}, err
	}
	pick, args := `WHERE seq < ? ORDER BY seq DESC`, []any{before}
	if customer != "" {
		pick, args = `INDEXED BY coupon_by_customer WHERE customer = ? AND seq < ? ORDER BY seq >> 16 DESC, seq DESC`, []any{customer, before}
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
