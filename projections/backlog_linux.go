package projections

import (
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
	"modernc.org/libc"
	sqlite3 "modernc.org/sqlite/lib"
)

const (
	// trickleBytes is a piece of a file that takes a disk about a millisecond.
	trickleBytes = 512 << 10
	// oldPieces bounds the calls for the part of a file that was there before, in
	// which changes are scattered.
	oldPieces = 128
	// restPerWrite is how many times longer a pause is than the writes before it.
	restPerWrite = 3
	// trickleRest bounds the pauses of a trickle, so that it keeps up with any writer.
	trickleRest = 100 * time.Millisecond
)

// backlog is what has been written to a file, and has yet to reach the disk.
type backlog struct {
	fd   int
	size int64 // after the last trickle
}

// backlogsOf borrows the descriptors of a connection that has read its file. Closing
// one of our own would drop every lock that the process has on that file. The
// connection must never sync, because a descriptor reports a failed write only once.
func backlogsOf(n *native) (file, wal backlog) {
	of := func(control int32) backlog {
		out := n.tls.Alloc(pointerSize)
		defer n.tls.Free(pointerSize)
		if sqlite3.Xsqlite3_file_control(n.tls, n.db, 0, control, out) != sqlite3.SQLITE_OK {
			return backlog{fd: -1}
		}
		return backlog{fd: int(libc.AtomicLoadPInt32(libc.AtomicLoadPUintptr(out) + unsafe.Offsetof(sqlite3.TunixFile{}.Fh)))}
	}
	return of(sqlite3.SQLITE_FCNTL_FILE_POINTER), of(sqlite3.SQLITE_FCNTL_JOURNAL_POINTER)
}

// trickle sends the backlog to the disk in pieces, and leaves it free for most of
// the time. A failure is left for SQLite's fsync to report.
func (b *backlog) trickle() {
	var file unix.Stat_t
	if unix.Fstat(b.fd, &file) != nil {
		return
	}
	var owed, rested time.Duration
	for at, piece := int64(0), int64(0); at < file.Size; at += piece {
		if piece = trickleBytes; at < b.size {
			piece = min(max(trickleBytes, b.size/oldPieces), b.size-at)
		}
		began := time.Now()
		if unix.SyncFileRange(b.fd, at, piece, unix.SYNC_FILE_RANGE_WRITE|unix.SYNC_FILE_RANGE_WAIT_AFTER) != nil {
			return
		}
		if owed += restPerWrite * time.Since(began); owed >= time.Millisecond && rested < trickleRest {
			time.Sleep(min(owed, trickleRest))
			owed, rested = 0, rested+owed
		}
	}
	b.size = file.Size
}
