package projections

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// viewOfTable names a table in the words that users know.
var viewOfTable = map[string]string{
	"order_rows": "orders", "line_rows": "order_lines", "stock_rows": "stock", "move_rows": "stock_ledger",
	"money_rows": "money_ledger", "due_rows": "refunds_due", "coupon_rows": "coupons", "key_rows": "expired_keys",
	"counters": "order_counts", "minute_rows": "orders_per_minute", "sale_rows": "sales_per_sku",
}

// Compare ends the check and the pin. Its error names the first row that differs.
//
// Equal definitions over equal tables give equal views, whatever the time of the
// query, and tables are many times quicker to compare than the views over them.
func (c *Check) Compare(ctx context.Context) error {
	defer func() { _, _ = c.live.ExecContext(context.Background(), "ROLLBACK") }() // it only read
	if err := c.Flush(); err != nil {
		return err
	}
	if _, err := c.live.ExecContext(ctx, "ATTACH ? AS replay", dsn(c.draft.path, "ro")); err != nil {
		return err
	}
	if name, found, err := c.first(ctx, `SELECT type || ' ' || name FROM
		(SELECT type, name, sql FROM replay.sqlite_schema EXCEPT SELECT type, name, sql FROM main.sqlite_schema)`); found || err != nil {
		return cmp.Or(err, fmt.Errorf("%s is missing, or is not defined as orderd defines it", name))
	}
	if seq, found, err := c.first(ctx, `SELECT seq FROM main.event_log WHERE seq < 1
		UNION ALL SELECT seq FROM main.event_log WHERE seq > ?`, c.Checkpoint.Seq); found || err != nil {
		return cmp.Or(err, fmt.Errorf("view events, row seq=%s: the replay has no such row", seq))
	}
	tables, err := c.names(ctx, `SELECT name FROM replay.sqlite_schema WHERE type = 'table' AND name <> 'event_log' ORDER BY rowid`)
	if err != nil {
		return err
	}
	for _, name := range tables {
		if err := c.compareTable(ctx, name); err != nil {
			return err
		}
	}
	return nil
}

// table is a table's shape. Its name and columns come from orderd's own schema.
type table struct {
	name         string
	columns, key []string
}

func (c *Check) compareTable(ctx context.Context, name string) (err error) {
	t := table{name: name}
	if t.columns, err = c.names(ctx, `SELECT name FROM pragma_table_info(?, 'replay')`, name); err != nil {
		return err
	}
	if t.key, err = c.names(ctx, `SELECT name FROM pragma_table_info(?, 'replay') WHERE pk ORDER BY pk`, name); err != nil {
		return err
	}
	if len(t.key) == 0 {
		t.key = t.columns[:1]
	}
	if err := c.findUnmatched(ctx, t, "replay", "main", "it is missing"); err != nil {
		return err
	}
	_, larger, err := c.first(ctx, fmt.Sprintf(`SELECT 1 WHERE (SELECT count(*) FROM main.%s) <> (SELECT count(*) FROM replay.%[1]s)`, name))
	if err != nil || !larger {
		return err
	}
	return cmp.Or(c.findUnmatched(ctx, t, "main", "replay", "the replay has no such row"), fmt.Errorf("%s has a row twice", t.title()))
}

// findUnmatched describes the first row of t in one database that the other lacks,
// or has with other values.
func (c *Check) findUnmatched(ctx context.Context, t table, one, other, lacking string) error {
	query := fmt.Sprintf(`SELECT %s, %s FROM %s.%s a LEFT JOIN %s.%[4]s b ON (%[6]s) = (%[7]s) WHERE (%[1]s) IS NOT (%[2]s) LIMIT 1`,
		qualified("a", t.columns), qualified("b", t.columns), one, t.name, other, qualified("a", t.key), qualified("b", t.key))
	values := make([]any, 2*len(t.columns))
	into := make([]any, len(values))
	for i := range values {
		into[i] = &values[i]
	}
	if err := c.live.QueryRowContext(ctx, query).Scan(into...); errors.Is(err, sql.ErrNoRows) {
		return nil
	} else if err != nil {
		return fmt.Errorf("%s: %w", t.title(), err)
	}
	a, b := values[:len(t.columns)], values[len(t.columns):]
	row := t.title() + ", row " + c.nameRow(ctx, t, a)
	for i, column := range t.columns {
		if b[slices.Index(t.columns, t.key[0])] != nil && literal(a[i]) != literal(b[i]) {
			return fmt.Errorf("%s: %s is %.200s, and the replay gives %.200s", row, column, literal(b[i]), literal(a[i]))
		}
	}
	return fmt.Errorf("%s: %s", row, lacking)
}

// nameRow gives a row's key, and the ID of its order or coupon if it has one.
func (c *Check) nameRow(ctx context.Context, t table, values []any) string {
	var parts []string
	for i, column := range t.columns {
		if column == "order_seq" {
			if id, found, _ := c.first(ctx, `SELECT id FROM replay.order_rows WHERE seq = ?`, values[i]); found {
				parts = append(parts, "order_id="+literal(id))
				continue
			}
		}
		if column == "id" || slices.Contains(t.key, column) {
			parts = append(parts, fmt.Sprintf("%s=%.200s", column, literal(values[i])))
		}
	}
	return strings.Join(parts, " ")
}

func (t table) title() string {
	if view, public := viewOfTable[t.name]; public {
		return "view " + view
	}
	return "table " + t.name
}

func qualified(alias string, columns []string) string {
	return alias + "." + strings.Join(columns, ", "+alias+".")
}

// literal shows a value so that it is safe on a terminal, and tells types apart.
func literal(value any) string {
	switch v := value.(type) {
	case nil:
		return "NULL"
	case string:
		return strconv.Quote(v)
	case []byte:
		return fmt.Sprintf("x'%x'", v)
	default:
		return fmt.Sprint(v)
	}
}

// first returns the first row of a query of one column.
func (c *Check) first(ctx context.Context, query string, args ...any) (value string, found bool, err error) {
	err = c.live.QueryRowContext(ctx, query, args...).Scan(&value)
	if errors.Is(err, sql.ErrNoRows) {
		return "", false, nil
	}
	return value, err == nil, err
}

func (c *Check) names(ctx context.Context, query string, args ...any) ([]string, error) {
	return collect(ctx, c.live, func(row *sql.Rows, name *string) error { return row.Scan(name) }, query, args...)
}
