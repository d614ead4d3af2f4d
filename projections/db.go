package projections

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"

	"orderd/domain"
)

// livePragmas set up the file that readers share. With synchronous=NORMAL a power
// cut can lose the last commits but tears none, and they are projected again.
// The automatic checkpoint is for when the walKeeper falls behind, and the size
// limit shrinks a WAL that a long outside read made grow.
const livePragmas = `
	PRAGMA journal_mode = WAL;
	PRAGMA synchronous = NORMAL;
	PRAGMA temp_store = MEMORY;
	PRAGMA cache_size = -16384;
	PRAGMA wal_autocheckpoint = 25000;
	PRAGMA journal_size_limit = 67108864;`

const (
	firstRetry   = 50 * time.Millisecond
	slowestRetry = time.Second
)

// DB is a shop's orders.db, open for writing as well as reading.
type DB struct {
	*Reader
	writer     *writer
	checkpoint atomic.Pointer[domain.Position]
}

// Open opens the file at path, and makes it if it is missing. A file of a newer
// release is refused, untouched, with [domain.ErrNewerFormat].
func Open(ctx context.Context, path string) (*DB, error) {
	if err := createEmpty(path); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	reader, err := OpenReader(ctx, path)
	if err != nil {
		return nil, err
	}
	c, err := openConn(ctx, path, livePragmas)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", path, err), reader.Close())
	}
	db := &DB{Reader: reader, writer: newWriter(c)}
	if err := db.prepare(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", path, err), db.Close())
	}
	return db, nil
}

func createEmpty(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, fileMode)
	if err != nil {
		return err
	}
	return file.Close()
}

func (db *DB) prepare(ctx context.Context) error {
	if err := db.writer.keepWAL(); err != nil {
		return err
	}
	version, err := readVersion(ctx, db.writer)
	if err == nil && version == noSchema {
		err = db.writer.transact(func() error { return db.writer.exec(baseSchema() + indexesSQL) })
	}
	if err != nil {
		return err
	}
	return db.loadCheckpoint(ctx)
}

func (db *DB) loadCheckpoint(ctx context.Context) error {
	at, err := readCheckpoint(ctx, db.writer)
	if err == nil {
		db.writer.at = at
		db.setCheckpoint(at)
	}
	return err
}

func (db *DB) setCheckpoint(at domain.Position) { db.checkpoint.Store(&at) }

// Checkpoint returns the last event that the views show. It reads only memory,
// and is safe for concurrent use.
func (db *DB) Checkpoint() domain.Position { return *db.checkpoint.Load() }

// Follow keeps the views up to date until ctx is done or the feed ends, and then
// returns nil. It first rebuilds views of an earlier schema version.
//
// After a failure that can pass, such as a full disk or a lock, it goes on from
// the checkpoint by itself. An error that it returns needs an operator: the
// history is broken ([ErrBrokenHistory]), an event cannot be applied, or the file
// is damaged.
func (db *DB) Follow(ctx context.Context, feed Feed, log *slog.Logger) error {
	delays := backoff.NewExponentialBackOff()
	delays.InitialInterval, delays.MaxInterval = firstRetry, slowestRetry
	var failedAt *domain.Position
	for {
		err := db.follow(ctx, feed, log)
		if ctx.Err() != nil {
			return nil
		}
		if !transient(err) {
			return err
		}
		if at := db.Checkpoint(); failedAt == nil || *failedAt != at {
			failedAt = &at
			delays.Reset()
			log.Warn("cannot write the views; trying until it works", "path", db.path, "error", err)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(delays.NextBackOff()):
		}
	}
}

func (db *DB) follow(ctx context.Context, feed Feed, log *slog.Logger) error {
	version, err := readVersion(ctx, db.writer)
	if err != nil {
		return err
	}
	if version < schemaVersion {
		log.Info("rebuilding the views for a new schema version", "path", db.path, "from", version, "to", schemaVersion)
		if _, err := db.rebuild(ctx, db.supply, 0, nil); err != nil {
			return err
		}
	}
	if err := db.loadCheckpoint(ctx); err != nil {
		return err
	}
	return db.project(ctx, feed)
}

func (db *DB) project(ctx context.Context, feed Feed) error {
	c, err := openConn(ctx, db.path, "")
	if err != nil {
		return err
	}
	keeper := walKeeper{conn: c, writing: &db.writer.writing, written: make(chan struct{}, 1)}
	ctx, stop := context.WithCancel(ctx)
	var keeping sync.WaitGroup
	keeping.Go(func() { keeper.run(ctx) })

	p := pipeline{writer: db.writer, committed: func(at domain.Position) {
		db.setCheckpoint(at)
		signal(keeper.written)
	}}
	err = p.run(ctx, feed.route)
	stop()
	keeping.Wait()
	return errors.Join(err, c.close())
}

// Close closes the file. Follow must have returned.
func (db *DB) Close() error {
	// The writer goes last, so that it can fold the WAL into the file.
	return errors.Join(db.Reader.Close(), db.writer.close())
}
