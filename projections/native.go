package projections

import (
	"database/sql"
	"errors"
	"fmt"
	"reflect"

	"modernc.org/libc"
	"modernc.org/libc/sys/types"
	sqlite3 "modernc.org/sqlite/lib"
)

// pointerSize is room for a pointer that SQLite returns.
const pointerSize = 8

// native is the driver's connection as SQLite's own API sees it. The driver
// allocates for each value that it binds or reads, which is a fifth of the cost of
// a row. It must not be used while another goroutine uses the connection.
type native struct {
	tls *libc.TLS
	db  uintptr
}

// openNative reads the handle from a private field, since the driver has no call for it.
func openNative(c *sql.Conn) (n native, err error) {
	err = c.Raw(func(driverConn any) error {
		handle := reflect.ValueOf(driverConn).Elem().FieldByName("db")
		if handle.Kind() != reflect.Uintptr {
			return errors.New("this version of the SQLite driver does not show its handle")
		}
		n = native{tls: libc.NewTLS(), db: uintptr(handle.Uint())}
		return nil
	})
	return n, err
}

func (n *native) close() {
	if n.tls != nil {
		n.tls.Close()
	}
	*n = native{}
}

// nativeError has a result code, as the driver's errors do.
type nativeError struct {
	code    int
	message string
}

func (e *nativeError) Error() string { return fmt.Sprintf("%s (%d)", e.message, e.code) }
func (e *nativeError) Code() int     { return e.code }

var errNoMemory = &nativeError{sqlite3.SQLITE_NOMEM, "out of memory"}

func (n *native) failure(code int32) error {
	return &nativeError{int(code), libc.GoString(sqlite3.Xsqlite3_errmsg(n.tls, n.db))}
}

// prepare returns a statement, which must be finalized before the connection closes.
func (n *native) prepare(query string) (statement uintptr, err error) {
	text, err := libc.CString(query)
	if err != nil {
		return 0, errNoMemory
	}
	defer libc.Xfree(n.tls, text)
	out := n.tls.Alloc(pointerSize)
	defer n.tls.Free(pointerSize)
	if code := sqlite3.Xsqlite3_prepare_v3(n.tls, n.db, text, -1, sqlite3.SQLITE_PREPARE_PERSISTENT, out, 0); code != sqlite3.SQLITE_OK {
		return 0, n.failure(code)
	}
	return libc.AtomicLoadPUintptr(out), nil
}

// finalize ignores the result, which repeats that of the last run.
func (n *native) finalize(statement uintptr) { sqlite3.Xsqlite3_finalize(n.tls, statement) }

// value is a parameter of a statement. A text or a blob is size bytes of a
// [buffer], from the offset number.
type value struct {
	number int64
	size   int32
	kind   uint8 // SQLITE_INTEGER, SQLITE_TEXT, SQLITE_BLOB or SQLITE_NULL
}

// buffer is memory outside Go's heap, in which SQLite reads values in place.
type buffer struct {
	base       uintptr
	used, size int
}

// extend returns room for size more bytes. The buffer may move, so values keep offsets.
func (n *native) extend(b *buffer, size int) ([]byte, error) {
	if b.used+size >= b.size { // also when all is zero: an empty text needs an address
		larger := 2*b.used + size + 1024
		base := libc.Xrealloc(n.tls, b.base, types.Size_t(larger))
		if base == 0 {
			return nil, errNoMemory
		}
		b.base, b.size = base, larger
	}
	b.used += size
	return libc.GoBytes(b.base, b.used)[b.used-size:], nil
}

func (n *native) free(b *buffer) {
	libc.Xfree(n.tls, b.base)
	*b = buffer{}
}

// run executes a statement that returns no rows. Values must replace all of its
// parameters, which still point to where those of its last run were.
func (n *native) run(statement uintptr, values []value, b *buffer) error {
	for i, v := range values {
		var code int32
		switch place := int32(i + 1); v.kind {
		case sqlite3.SQLITE_INTEGER:
			code = sqlite3.Xsqlite3_bind_int64(n.tls, statement, place, v.number)
		case sqlite3.SQLITE_TEXT:
			code = sqlite3.Xsqlite3_bind_text(n.tls, statement, place, b.base+uintptr(v.number), v.size, sqlite3.SQLITE_STATIC)
		case sqlite3.SQLITE_BLOB:
			code = sqlite3.Xsqlite3_bind_blob(n.tls, statement, place, b.base+uintptr(v.number), v.size, sqlite3.SQLITE_STATIC)
		default:
			code = sqlite3.Xsqlite3_bind_null(n.tls, statement, place)
		}
		if code != sqlite3.SQLITE_OK {
			return n.failure(code)
		}
	}
	defer sqlite3.Xsqlite3_reset(n.tls, statement)
	if code := sqlite3.Xsqlite3_step(n.tls, statement); code != sqlite3.SQLITE_DONE {
		return n.failure(code)
	}
	return nil
}

func (n *native) lastRowID() int64 { return sqlite3.Xsqlite3_last_insert_rowid(n.tls, n.db) }

// row is a statement that stands at a row of its result.
type row struct {
	tls       *libc.TLS
	statement uintptr
}

func (r row) number(column int32) int64 {
	return sqlite3.Xsqlite3_column_int64(r.tls, r.statement, column)
}

// bytes returns a text or a blob, which is valid until the next row. NULL is empty.
func (r row) bytes(column int32) []byte {
	start := sqlite3.Xsqlite3_column_blob(r.tls, r.statement, column)
	if start == 0 {
		return nil
	}
	return libc.GoBytes(start, int(sqlite3.Xsqlite3_column_bytes(r.tls, r.statement, column)))
}

// each runs a query without parameters, and calls visit on each of its rows.
func (n *native) each(query string, visit func(row) error) error {
	statement, err := n.prepare(query)
	if err != nil {
		return err
	}
	defer n.finalize(statement)
	for err == nil {
		switch code := sqlite3.Xsqlite3_step(n.tls, statement); code {
		case sqlite3.SQLITE_ROW:
			err = visit(row{n.tls, statement})
		case sqlite3.SQLITE_DONE:
			return nil
		default:
			return n.failure(code)
		}
	}
	return err
}
