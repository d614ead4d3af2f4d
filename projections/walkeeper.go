package projections

import (
	"context"
	"sync"
	"time"
)

const (
	// walGap is how long commits gather in the WAL before they are copied to the file.
	// Redis's fsync waits behind the copy's: a longer gap makes those waits longer, and
	// a shorter one costs throughput.
	walGap = 250 * time.Millisecond
	// walRestartPages is the length at which the WAL should start over.
	walRestartPages = 6000
)

// walKeeper copies the WAL into the file beside the writer. Left to SQLite, a
// commit would now and then do it, and hold up the views for two long fsyncs.
type walKeeper struct {
	conn *conn
	// writing is held by the writer during a transaction.
	writing *sync.Mutex
	written chan struct{}
}

func (k *walKeeper) run(ctx context.Context) {
	for {
		select {
		case <-k.written:
		case <-ctx.Done():
			return
		}
		select {
		case <-time.After(walGap):
		case <-ctx.Done():
			return
		}
		// The WAL starts over only if a transaction finds all of it copied, which
		// never happens under load. So the last, shortest pass holds the writer back.
		if k.pass() >= walRestartPages {
			k.pass()
			k.writing.Lock()
			k.pass()
			k.writing.Unlock()
		}
	}
}

// pass copies what no reader still needs, and returns the WAL's length. After a
// failure the pages stay in the WAL for the next pass, so nothing is lost.
func (k *walKeeper) pass() (pages int) {
	var busy, copied int
	_ = k.conn.QueryRowContext(context.Background(), `PRAGMA wal_checkpoint(PASSIVE)`).Scan(&busy, &pages, &copied)
	return pages
}
