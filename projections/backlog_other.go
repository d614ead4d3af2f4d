//go:build !linux

package projections

// backlog is left to SQLite's fsync, since only Linux can write back part of a file.
type backlog struct{}

func backlogsOf(*native) (file, wal backlog) { return }

func (*backlog) trickle() {}
