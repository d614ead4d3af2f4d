package projections

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// Table receives the result of a user's query.
type Table interface {
	// Header is called once, before any row.
	Header(columns []string) error
	// Row's values are nil, int64, float64, string or []byte, and are valid until it returns.
	Row(values []any) error
}

// sqlText matches SQL's strings and quoted names.
const sqlText = `'[^']*'|"[^"]*"|` + "`[^`]*`" + `|\[[^\]]*\]`

var sqlTextOrComment = regexp.MustCompile(sqlText + `|--[^\n]*|(?s:/\*.*?(?:\*/|$))`)

// countStatements is needed because the driver would run them all, and return the
// rows of only one.
func countStatements(query string) (n int) {
	bare := sqlTextOrComment.ReplaceAllStringFunc(query, func(match string) string {
		if match[0] == '-' || match[0] == '/' {
			return " "
		}
		return "x"
	})
	for statement := range strings.SplitSeq(bare, ";") {
		if strings.TrimSpace(statement) != "" {
			n++
		}
	}
	return n
}

// Query runs one statement of a user's SQL, and passes on each row as it is found.
// It can write neither to the views nor to any other file.
func (r *Reader) Query(ctx context.Context, query string, out Table) error {
	if n := countStatements(query); n != 1 {
		return fmt.Errorf("give one SQL statement, not %d", n)
	}
	// A connection of its own, since a PRAGMA can change one for good.
	pool, err := sql.Open("sqlite", dsn(r.path, "ro")+"&_pragma=query_only(1)")
	if err != nil {
		return err
	}
	defer func() { _ = pool.Close() }() // it wrote nothing
	c, err := pool.Conn(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = c.Close() }()
	// Read-only mode does not cover attached files, and VACUUM INTO attaches one.
	if _, err := sqlite.Limit(c, sqlite3.SQLITE_LIMIT_ATTACHED, 0); err != nil {
		return err
	}
	return r.explain(ctx, copyRows(ctx, c, query, out))
}

func copyRows(ctx context.Context, db querier, query string, out Table) error {
	rows, err := db.QueryContext(ctx, query)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }() // Err reports what matters
	columns, err := rows.Columns()
	if err != nil {
		return err
	}
	values, into := make([]any, len(columns)), make([]any, len(columns))
	for i := range values {
		into[i] = &values[i]
	}
	for err = out.Header(columns); err == nil && rows.Next(); {
		if err = rows.Scan(into...); err == nil {
			err = out.Row(values)
		}
	}
	return errors.Join(err, rows.Err())
}

// explain adds to SQLite's error what a user needs to mend the query.
func (r *Reader) explain(ctx context.Context, err error) error {
	if resultCode(err) == 0 {
		return err
	}
	cause := err.Error()
	switch {
	case resultCode(err) == sqlite3.SQLITE_READONLY, strings.Contains(cause, "because it is a view"), strings.Contains(cause, "too many attached"):
		return fmt.Errorf("a query can only read the views: %w", err)
	case strings.Contains(cause, "no such table"), strings.Contains(cause, "no such column"):
		views, _ := collect(ctx, r.pool, func(row *sql.Rows, view *string) error { return row.Scan(view) },
			`SELECT v.name || ' (' || (SELECT group_concat(name, ', ') FROM pragma_table_info(v.name)) || ')'
			FROM sqlite_schema v WHERE type = 'view'`) // without them the error is still right
		return fmt.Errorf("%w\nThe views are:\n  %s", err, strings.Join(views, "\n  "))
	}
	return err
}
