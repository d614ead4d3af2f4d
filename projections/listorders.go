package projections

import (
	"cmp"
	"context"
	"database/sql"
	"slices"
	"strconv"
	"strings"

	"orderd/domain"
)

// OrderFilter picks the orders that match all of its fields that are set.
type OrderFilter struct {
	Status   domain.Status
	Customer string
	SKU      string
}

// Orders lists orders, newest first.
func (r *Reader) Orders(ctx context.Context, filter OrderFilter, p Paging) (List[domain.Order], error) {
	var none List[domain.Order]
	if filter.Status != "" && !slices.Contains(domain.Statuses, filter.Status) {
		return none, domain.Refuse(domain.CodeInvalid, "status %.64q is not one of %v", filter.Status, domain.Statuses)
	}
	before, err := p.before()
	if err != nil {
		return none, err
	}
	// One transaction, so that the lines are of the same moment as the orders.
	tx, err := r.pool.BeginTx(ctx, nil)
	if err != nil {
		return none, err
	}
	defer func() { _ = tx.Rollback() }() // it wrote nothing
	list, err := listOf(ctx, tx, p, orderScanner(), filter.query(), filter.Status, filter.Customer, filter.SKU, before)
	if err != nil {
		return none, err
	}
	orders := make(map[uint64]*domain.Order, len(list.Items))
	for i := range list.Items {
		orders[list.Items[i].PlacedSeq] = &list.Items[i]
	}
	return list, loadLines(ctx, tx, orders)
}

// query takes the status, the customer, the SKU, the seq to stay below and a limit.
// It starts from the index that narrows the search most, and walks it backwards.
func (f OrderFilter) query() string {
	var keys string
	switch {
	case f.Customer != "":
		keys = `SELECT seq FROM order_rows INDEXED BY order_by_customer WHERE customer = ?2 AND seq < ?4 AND ?1 IN ('', status)
			AND (?3 = '' OR EXISTS (SELECT 1 FROM line_rows WHERE order_seq = seq AND +sku = ?3))
			ORDER BY seq >> 14 DESC, seq DESC LIMIT ?5`
	case f.SKU != "":
		keys = f.keysOfSKU()
	case f.Status != "":
		keys = `SELECT seq FROM order_rows INDEXED BY order_by_status WHERE status = ?1 AND seq < ?4 ORDER BY seq DESC LIMIT ?5`
	default:
		keys = `SELECT seq FROM order_rows WHERE seq < ?4 ORDER BY seq DESC LIMIT ?5`
	}
	return `SELECT seq, id, coalesce(customer, ''), status, total, coalesce(currency, ''), coalesce(coupon, ''), discount,
		placed_at, expires_at, grace, coalesce(payment_id, ''), paid_amount, coalesce(paid_at, 0), coalesce(fulfilled_at, 0),
		refunded_amount, coalesce(metadata, ''), last_seq,
		(SELECT coalesce(sum(octet_length(sku) + ` + strconv.Itoa(domain.LineBulk) + `), 0) FROM line_rows WHERE order_seq = order_rows.seq)
		FROM order_rows WHERE seq IN (` + keys + `) ORDER BY seq DESC LIMIT ?5`
}

// keysOfSKU takes a page for each status, since the index is in order only within
// one. Naming the parts of the index skips those that are newer than the cursor.
func (f OrderFilter) keysOfSKU() string {
	var pages []string
	for _, status := range domain.Statuses {
		if cmp.Or(f.Status, status) == status {
			pages = append(pages, `SELECT * FROM (SELECT order_seq FROM line_rows l INDEXED BY line_by_sku
				WHERE lines_before >> 16 IN parts AND sku = ?3 AND status = '`+string(status)+`' AND order_seq < ?4
				AND (line = 0 OR NOT EXISTS (
					SELECT 1 FROM line_rows twin WHERE twin.order_seq = l.order_seq AND twin.line < l.line AND +twin.sku = ?3))
				ORDER BY lines_before >> 16 DESC, order_seq DESC LIMIT ?5)`)
		}
	}
	return `WITH RECURSIVE parts(n) AS (
			SELECT (SELECT lines_before >> 16 FROM line_rows WHERE order_seq < ?4 ORDER BY order_seq DESC LIMIT 1)
			UNION ALL SELECT n - 1 FROM parts WHERE n > 0)
		` + strings.Join(pages, " UNION ALL ")
}

// maxPageBulk ends a page of large orders early.
const maxPageBulk = 4 << 20

// orderScanner returns the scan of one page.
func orderScanner() func(*sql.Rows, *domain.Order) (string, error) {
	bulk := 0
	return func(row *sql.Rows, o *domain.Order) (string, error) {
		if bulk >= maxPageBulk {
			return "", errPageFull
		}
		var ofLines int
		err := row.Scan(&o.PlacedSeq, &o.ID, &o.Customer, &o.Status, &o.Total, &o.Currency, &o.Coupon, &o.Discount,
			&o.PlacedAt, &o.ExpiresAt, &o.Grace, &o.PaymentID, &o.PaidAmount, &o.PaidAt, &o.FulfilledAt,
			&o.RefundedAmount, &o.Metadata, &o.Seq, &ofLines)
		bulk += o.Bulk() + ofLines
		return strconv.FormatUint(o.PlacedSeq, 10), err
	}
}

// loadLines appends to each of orders, which are keyed by PlacedSeq, its stored lines.
func loadLines(ctx context.Context, db querier, orders map[uint64]*domain.Order) error {
	if len(orders) == 0 {
		return nil
	}
	seqs := make([]uint64, 0, len(orders))
	for seq := range orders {
		seqs = append(seqs, seq)
	}
	var seq int64
	var l domain.Line
	return eachRow(ctx, db, `SELECT order_seq, sku, qty, unit_price, refunded_qty FROM line_rows
		WHERE order_seq IN (SELECT value FROM json_each(?)) ORDER BY order_seq, line`, []any{jsonList(seqs)},
		func(row *sql.Rows) error {
			if err := row.Scan(&seq, &l.SKU, &l.Qty, &l.UnitPrice, &l.RefundedQty); err != nil {
				return err
			}
			o := orders[uint64(seq)]
			o.Lines = append(o.Lines, l)
			return nil
		})
}
