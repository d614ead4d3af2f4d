package projections

import (
	"math/bits"
	"strings"

	sqlite3 "modernc.org/sqlite/lib"
)

// A bulk statement takes up to 1<<bulkBits rows, and fewer if they have bulkBytes.
const (
	bulkBits  = 8
	bulkBytes = 256 << 10
)

// bulk writes rows many to a statement, which saves opening the table and its
// indexes for each. An error fails the connection's transaction.
type bulk struct {
	conn       *conn
	head, tail string
	width      int
	values     []value
	buffer     buffer
	prepared   [bulkBits + 1]uintptr // for 1, 2, 4… rows
}

// newBulk prepares to insert rows of columns. OnConflict, if given, is what to SET
// in a row that exists.
func newBulk(c *conn, table, columns, onConflict string) *bulk {
	// OR FAIL spares SQLite a journal for the statement. Any failure undoes the
	// whole transaction anyway.
	b := &bulk{conn: c, head: "INSERT OR FAIL INTO " + table + " (" + columns + ") VALUES ", width: strings.Count(columns, ",") + 1}
	if onConflict != "" {
		b.tail = " ON CONFLICT DO UPDATE SET " + onConflict
	}
	return b
}

// textBytes is a text that need not be copied into a string.
type textBytes []byte

// add takes one row, whose values are int64, bool, string, textBytes, []byte or nil.
// It keeps none of them, so passing them allocates nothing.
func (b *bulk) add(row ...any) {
	for _, column := range row {
		v := value{kind: sqlite3.SQLITE_INTEGER}
		switch column := column.(type) {
		case int64:
			v.number = column
		case string:
			v = keep(b, sqlite3.SQLITE_TEXT, column)
		case nil:
			v.kind = sqlite3.SQLITE_NULL
		case textBytes:
			v = keep(b, sqlite3.SQLITE_TEXT, column)
		case []byte:
			if v.kind = sqlite3.SQLITE_NULL; column != nil {
				v = keep(b, sqlite3.SQLITE_BLOB, column)
			}
		case bool:
			if column {
				v.number = 1
			}
		default:
			panic("a column has a type that cannot be stored")
		}
		b.values = append(b.values, v)
	}
	if len(b.values) == b.width<<bulkBits || b.buffer.used >= bulkBytes {
		b.flush()
	}
}

// keep copies a text or a blob into b's buffer.
func keep[S string | textBytes | []byte](b *bulk, kind uint8, content S) value {
	v := value{kind: kind, number: int64(b.buffer.used), size: int32(len(content))}
	room, err := b.conn.native.extend(&b.buffer, len(content))
	if err != nil {
		b.conn.attempt(func() error { return err })
	}
	copy(room, content)
	return v
}

// flush writes the rows that are waiting, or drops them if the transaction has failed.
func (b *bulk) flush() {
	for rest := b.values; len(rest) > 0; {
		size := bits.Len(uint(len(rest)/b.width)) - 1
		b.conn.attempt(func() error { return b.exec(size, rest[:b.width<<size]) })
		rest = rest[b.width<<size:]
	}
	b.values, b.buffer.used = b.values[:0], 0
}

func (b *bulk) exec(size int, values []value) (err error) {
	if b.prepared[size] == 0 {
		row := "(?" + strings.Repeat(",?", b.width-1) + ")"
		if b.prepared[size], err = b.conn.native.prepare(b.head + row + strings.Repeat(","+row, 1<<size-1) + b.tail); err != nil {
			return err
		}
	}
	return b.conn.native.run(b.prepared[size], values, &b.buffer)
}

func (b *bulk) close() {
	for _, statement := range b.prepared {
		b.conn.native.finalize(statement)
	}
	clear(b.prepared[:])
	b.conn.native.free(&b.buffer)
}

// textOrNull stores an empty string as NULL.
func textOrNull[S ~string](s S) any {
	if s == "" {
		return nil
	}
	return string(s)
}

// numberOrNull stores zero as NULL.
func numberOrNull[N ~int64 | ~uint64](n N) any {
	if n == 0 {
		return nil
	}
	return int64(n)
}
