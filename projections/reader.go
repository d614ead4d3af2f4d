package projections

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"time"

	"orderd/domain"
)

// maxReaders bounds the connections, and so the memory, that queries use.
const maxReaders = 4

// Reader answers questions from a views file, and cannot write to it. It is safe
// for concurrent use.
type Reader struct {
	path string
	pool *sql.DB
}

// OpenReader opens an existing file, whether or not a daemon is writing it. A
// file of a newer release is refused with [domain.ErrNewerFormat].
func OpenReader(ctx context.Context, path string) (*Reader, error) {
	if _, err := os.Stat(path); err != nil {
		return nil, err
	}
	pool, err := sql.Open("sqlite", dsn(path, "ro"))
	if err != nil {
		return nil, err
	}
	pool.SetMaxOpenConns(maxReaders)
	pool.SetMaxIdleConns(maxReaders)
	pool.SetConnMaxLifetime(time.Minute) // for one that was in use during reconnect
	if _, err := readVersion(ctx, pool); err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", path, err), pool.Close())
	}
	return &Reader{path: path, pool: pool}, nil
}

// reconnect lets go of a file that no longer has the name.
func (r *Reader) reconnect() {
	r.pool.SetMaxIdleConns(0)
	r.pool.SetMaxIdleConns(maxReaders)
}

// Close closes the file.
func (r *Reader) Close() error { return r.pool.Close() }

// Head returns the last event in the file.
func (r *Reader) Head(ctx context.Context) (domain.Position, error) {
	return readCheckpoint(ctx, r.pool)
}

// Read returns up to limit of the stored events that follow seq after, exactly as
// they were received. It makes the file a source of history.
func (r *Reader) Read(ctx context.Context, after uint64, limit int) ([]domain.Entry, error) {
	return collect(ctx, r.pool, scanEntry, `SELECT seq, hash, payload FROM event_log WHERE seq > ? ORDER BY seq LIMIT ?`, after, limit)
}

// OrderEvents returns an order's events, oldest first. An unknown order has none.
func (r *Reader) OrderEvents(ctx context.Context, orderID string) ([]domain.Entry, error) {
	return collect(ctx, r.pool, scanEntry, `SELECT seq, unhex(hash), payload FROM events WHERE order_id = ? ORDER BY seq`, orderID)
}

func scanEntry(row *sql.Rows, e *domain.Entry) error {
	var seq int64
	var hash sql.RawBytes
	err := row.Scan(&seq, &hash, &e.Payload)
	e.Seq, e.Type = uint64(seq), domain.TypeIn(e.Payload)
	copy(e.Hash[:], hash)
	return err
}

// ownPageEvents is small, because an event can be a hundred kilobytes long.
const ownPageEvents = 200

// supply passes on the file's own events.
func (r *Reader) supply(ctx context.Context, after uint64, accept func(domain.Entry) error) error {
	for {
		entries, err := r.Read(ctx, after, ownPageEvents)
		if err != nil || len(entries) == 0 {
			return err
		}
		for _, e := range entries {
			if err := accept(e); err != nil {
				return err
			}
			after = e.Seq
		}
	}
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
