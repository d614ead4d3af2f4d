package projections

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"time"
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
