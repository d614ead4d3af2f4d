// Package projections keeps the SQLite views of a shop's history.
//
// Events arrive from a [Feed] on a Watermill router. Each is verified against the
// hash chain, and whole commands are folded by typed handlers (handlers.go) into
// a page of changed rows. A second goroutine writes each page, with the
// checkpoint, in one transaction. [DB.Follow], [Replay] and [Rebuild] all run
// that one pipeline, and [Reader] answers queries.
//
// Rows go to SQLite many to a statement (bulk.go) and past the driver (native.go).
// A third goroutine copies the WAL into the file (walkeeper.go).
//
// Events carry their results, so nothing here decides anything: handlers copy
// and count.
package projections
