package projections

import (
	"context"
	"database/sql/driver"
	"errors"
	"math/bits"
	"strings"
)

// A bulk statement takes up to 1<<bulkBits rows.
const bulkBits = 6

// bulk writes rows many to a statement, on the driver's own connection: that
// saves opening the table and its indexes for each row, and database/sql's copy
// of each value. An error fails the connection's transaction.
type bulk struct {
	conn       *conn
	head, tail string
	width      int
	args       []driver.NamedValue
	prepared   [bulkBits + 1]driver.Stmt // for 1, 2, 4… rows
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

// add takes one row, whose values are int64, bool, string, []byte or nil.
func (b *bulk) add(row ...driver.Value) {
	for _, value := range row {
		b.args = append(b.args, driver.NamedValue{Value: value})
	}
	if len(b.args) == b.width<<bulkBits {
		b.flush()
	}
}

// flush writes the rows that are waiting, or drops them if the transaction has failed.
func (b *bulk) flush() {
	for rest := b.args; len(rest) > 0; {
		size := bits.Len(uint(len(rest)/b.width)) - 1
		args := rest[:b.width<<size]
		rest = rest[len(args):]
		for i := range args {
			args[i].Ordinal = i + 1
		}
		b.conn.attempt(func() error {
			return b.conn.Raw(func(raw any) error { return b.exec(raw.(driver.Conn), size, args) })
		})
	}
	clear(b.args)
	b.args = b.args[:0]
}

func (b *bulk) exec(raw driver.Conn, size int, args []driver.NamedValue) (err error) {
	if b.prepared[size] == nil {
		row := "(?" + strings.Repeat(",?", b.width-1) + ")"
		statement, err := raw.Prepare(b.head + row + strings.Repeat(","+row, 1<<size-1) + b.tail)
		if err != nil {
			return err
		}
		b.prepared[size] = statement
	}
	_, err = b.prepared[size].(driver.StmtExecContext).ExecContext(context.Background(), args)
	return err
}

func (b *bulk) close() (err error) {
	for _, statement := range b.prepared {
		if statement != nil {
			err = errors.Join(err, statement.Close())
		}
	}
	return err
}

// textOrNull stores an empty string as NULL.
func textOrNull[S ~string](s S) driver.Value {
	if s == "" {
		return nil
	}
	return string(s)
}

// numberOrNull stores zero as NULL.
func numberOrNull[N ~int64 | ~uint64](n N) driver.Value {
	if n == 0 {
		return nil
	}
	return int64(n)
}
