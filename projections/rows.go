package projections

import (
	"context"
	"database/sql"

	"github.com/segmentio/encoding/json"
)

// querier is a pool, a connection or a transaction.
type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// eachRow runs a query and calls scan on each of its rows.
func eachRow(ctx context.Context, db querier, query string, args []any, scan func(*sql.Rows) error) error {
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }() // Err reports what matters
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// collect returns a query's rows, as a list that is never nil.
func collect[T any](ctx context.Context, db querier, scan func(*sql.Rows, *T) error, query string, args ...any) ([]T, error) {
	list := []T{}
	err := eachRow(ctx, db, query, args, func(row *sql.Rows) error {
		list = append(list, *new(T))
		return scan(row, &list[len(list)-1])
	})
	if err != nil {
		return nil, err
	}
	return list, nil
}

// jsonList is how a list of any length is bound as one value, for json_each.
func jsonList[T uint64 | string](list []T) string {
	text, _ := json.Marshal(list) // cannot fail on these types
	return string(text)
}
