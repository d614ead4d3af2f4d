package projections

import (
	"context"
	"database/sql"

	"orderd/domain"
)

// Counts are a shop's totals. Reading them takes the same time at any size.
type Counts struct {
	// Orders has an entry for every status.
	Orders     map[domain.Status]int64 `json:"orders"`
	RefundsDue int64                   `json:"refunds_due"`
}

// Counts returns the orders in each status, and the open refunds due.
func (r *Reader) Counts(ctx context.Context) (Counts, error) {
	counts := Counts{Orders: map[domain.Status]int64{}}
	for _, status := range domain.Statuses {
		counts.Orders[status] = 0
	}
	err := eachRow(ctx, r.pool, `SELECT name, n FROM counters`, nil, func(row *sql.Rows) error {
		var name string
		var n int64
		err := row.Scan(&name, &n)
		if name == dueCounter {
			counts.RefundsDue = n
		} else {
			counts.Orders[domain.Status(name)] = n
		}
		return err
	})
	return counts, err
}

// Minute counts the orders that were placed, paid, expired and cancelled in one minute.
type Minute struct {
	Start     domain.Time `json:"minute"`
	Placed    int64       `json:"placed"`
	Paid      int64       `json:"paid"`
	Expired   int64       `json:"expired"`
	Cancelled int64       `json:"cancelled"`
	// Lateness is the time from a deadline to its OrderExpired.
	MeanLatenessMS float64 `json:"mean_lateness_ms"`
	MaxLatenessMS  int64   `json:"max_lateness_ms"`
}

// Minutes returns the latest n minutes in which anything was counted, oldest first.
func (r *Reader) Minutes(ctx context.Context, n int) ([]Minute, error) {
	return collect(ctx, r.pool, func(row *sql.Rows, m *Minute) error {
		return row.Scan(&m.Start, &m.Placed, &m.Paid, &m.Expired, &m.Cancelled, &m.MeanLatenessMS, &m.MaxLatenessMS)
	}, `SELECT minute, placed, paid, expired, cancelled, coalesce(1.0 * lateness_sum_ms / expired, 0), lateness_max_ms
		FROM (SELECT * FROM minute_rows ORDER BY minute DESC LIMIT ?) ORDER BY minute`, n)
}
