package projections

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"maps"
	"slices"
)

func (w *writer) writeCoupons(p *page) error {
	inOrder := slices.SortedFunc(maps.Values(p.coupons), func(a, b *couponChange) int { return cmp.Compare(a.first.Seq, b.first.Seq) })
	var earlier []string
	for _, k := range inOrder {
		if k.issuedSeq == 0 {
			earlier = append(earlier, k.ID)
			continue
		}
		w.coupons.add(int64(k.issuedSeq), k.ID, textOrNull(k.Customer), string(k.Status), k.Amount, textOrNull(k.Campaign),
			int64(k.IssuedAt), int64(k.ExpiresAt), textOrNull(k.OrderID), textOrNull(k.RedemptionID), int64(k.Seq))
	}
	if len(earlier) == 0 {
		return nil
	}
	var seqs []int64
	err := eachRow(context.Background(), w, `SELECT coalesce(k.seq, 0) FROM json_each(?) wanted LEFT JOIN coupon_rows k ON k.id = wanted.value`,
		[]any{jsonList(earlier)}, func(row *sql.Rows) error {
			seqs = append(seqs, 0)
			return row.Scan(&seqs[len(seqs)-1])
		})
	if err != nil {
		return err
	}
	for i, seq := range seqs {
		k := p.coupons[earlier[i]]
		if seq == 0 {
			return inapplicable(k.first, fmt.Errorf("coupon %q was never issued", k.ID))
		}
		w.couponChanges.add(seq, string(k.Status), textOrNull(k.OrderID), textOrNull(k.RedemptionID), int64(k.Seq))
	}
	return nil
}
