package projections

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"orderd/domain"
)

func (w *writer) writeOrders(p *page, t *totals) error {
	var lines int64
	err := w.QueryRowContext(context.Background(), `SELECT coalesce((
		SELECT lines_before + line + 1 FROM line_rows ORDER BY order_seq DESC, line DESC LIMIT 1), 0)`).Scan(&lines)
	if err != nil {
		return err
	}
	var earlier []*orderChange
	for _, o := range p.orders {
		if o.first != nil {
			earlier = append(earlier, o)
			continue
		}
		w.insertOrder(o, lines)
		lines += int64(len(o.Lines))
		if err := w.finishOrder("", o, t); err != nil {
			return err
		}
	}
	if len(earlier) == 0 {
		return nil
	}
	slices.SortFunc(earlier, func(a, b *orderChange) int { return cmp.Compare(a.PlacedSeq, b.PlacedSeq) })
	return w.updateOrders(earlier, t)
}

func (w *writer) insertOrder(o *orderChange, linesBefore int64) {
	seq, status := int64(o.PlacedSeq), string(o.Status)
	if o.Coupon == "" && o.Grace == 0 && o.Metadata == "" && o.PaidAt == 0 {
		w.plainOrders.add(seq, o.ID, textOrNull(o.Customer), status, o.Total, textOrNull(o.Currency),
			int64(o.PlacedAt), int64(o.ExpiresAt), int64(o.Seq))
	} else {
		w.wholeOrders.add(seq, o.ID, textOrNull(o.Customer), status, o.Total, textOrNull(o.Currency),
			int64(o.PlacedAt), int64(o.ExpiresAt), int64(o.Seq),
			textOrNull(o.Coupon), o.Discount, int64(o.Grace), textOrNull(o.Metadata),
			textOrNull(o.PaymentID), o.PaidAmount, numberOrNull(o.PaidAt), numberOrNull(o.FulfilledAt), o.RefundedAmount)
	}
	for i, l := range o.Lines {
		w.lines.add(seq, int64(i), linesBefore, l.SKU, status, l.Qty, l.UnitPrice)
	}
}

// updateOrders changes orders that earlier pages placed.
func (w *writer) updateOrders(orders []*orderChange, t *totals) error {
	was, err := w.loadOrders(orders)
	if err != nil {
		return err
	}
	moved := map[domain.Status][]uint64{}
	for i, o := range orders {
		w.orderChanges.add(int64(o.PlacedSeq), string(o.Status), numberOrNull(o.ExpiresAt), int64(o.Seq),
			textOrNull(o.PaymentID), numberOrNull(o.PaidAmount), numberOrNull(o.PaidAt), numberOrNull(o.FulfilledAt),
			numberOrNull(o.RefundedAmount))
		if err := w.finishOrder(was[i], o, t); err != nil {
			return err
		}
		if o.Status != was[i] {
			moved[o.Status] = append(moved[o.Status], o.PlacedSeq)
		}
	}
	for status, seqs := range moved {
		_, err := w.change(`UPDATE OR FAIL line_rows SET status = ? WHERE order_seq IN (SELECT value FROM json_each(?))`, status, jsonList(seqs))
		if err != nil {
			return err
		}
	}
	return nil
}

// finishOrder writes what is the same for new and earlier orders.
func (w *writer) finishOrder(was domain.Status, o *orderChange, t *totals) error {
	for _, r := range o.refunded {
		if r.Line < 0 || r.Line >= len(o.Lines) {
			return fmt.Errorf("a refund names line %d, which order %q does not have", r.Line, o.ID)
		}
		w.lines.flush() // the line must be there first
		w.refundedLines.add(int64(o.PlacedSeq), int64(r.Line), r.RefundedQty)
	}
	t.count(was, o)
	return nil
}

// loadOrders checks that each change fits its stored order, fills in what the
// totals need, and returns the stored statuses.
func (w *writer) loadOrders(orders []*orderChange) ([]domain.Status, error) {
	seqs := make([]uint64, len(orders))
	for i, o := range orders {
		seqs[i] = o.PlacedSeq
	}
	was := make([]domain.Status, 0, len(orders))
	needy := map[uint64]*domain.Order{}
	var stored domain.Order
	err := w.native.each(`SELECT o.id, o.status, o.placed_at
		FROM json_each('`+jsonList(seqs)+`') wanted LEFT JOIN order_rows o ON o.seq = wanted.value`, func(r row) error {
		o := orders[len(was)]
		stored.ID, stored.Status, o.PlacedAt = string(r.bytes(0)), domain.Status(r.bytes(1)), domain.Time(r.number(2))
		if err := checkOrder(o.first, &stored, o.from); err != nil {
			return inapplicable(o.first, err)
		}
		if was = append(was, stored.Status); needsLines(stored.Status, o) {
			needy[o.PlacedSeq] = &o.Order
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return was, loadLines(context.Background(), w, needy)
}
