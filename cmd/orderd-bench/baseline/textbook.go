package baseline

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/ThreeDotsLabs/watermill"
	"github.com/ThreeDotsLabs/watermill-redisstream/pkg/redisstream"
	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/redis/go-redis/v9"
	"github.com/segmentio/encoding/json"
	_ "modernc.org/sqlite" // The driver that orderd uses.
)

// schema answers the lookups that orderd's views do: by order, customer, SKU and status.
const schema = `
CREATE TABLE events (seq INTEGER PRIMARY KEY, uuid TEXT UNIQUE, type TEXT, at TEXT, order_id TEXT, payload TEXT);
CREATE TABLE orders (id TEXT PRIMARY KEY, customer TEXT, status TEXT, total INTEGER, placed_at TEXT, expires_at TEXT) WITHOUT ROWID;
CREATE TABLE order_lines (order_id TEXT, line INTEGER, sku TEXT, qty INTEGER, unit_price INTEGER, PRIMARY KEY (order_id, line)) WITHOUT ROWID;
CREATE TABLE stock (sku TEXT PRIMARY KEY, reserved INTEGER) WITHOUT ROWID;
CREATE INDEX orders_by_customer ON orders (customer);
CREATE INDEX orders_by_status ON orders (status);
CREATE INDEX lines_by_sku ON order_lines (sku)`

// views is the textbook projection: one SQLite transaction for each event.
type views struct {
	db                                   *sql.DB
	addEvent, addOrder, addLine, reserve *sql.Stmt
}

func openViews(ctx context.Context, path string) (*views, error) {
	db, err := sql.Open("sqlite", path+"?_txlock=immediate&_pragma=busy_timeout(10000)"+
		"&_pragma=journal_mode(WAL)&_pragma=synchronous(NORMAL)&_pragma=cache_size(-65536)")
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	_, err = db.ExecContext(ctx, schema)
	prepare := func(query string) (statement *sql.Stmt) {
		if err == nil {
			statement, err = db.PrepareContext(ctx, query)
		}
		return statement
	}
	v := &views{
		db:       db,
		addEvent: prepare(`INSERT OR IGNORE INTO events (uuid, type, at, order_id, payload) VALUES (?, ?, ?, ?, ?)`),
		addOrder: prepare(`INSERT INTO orders VALUES (?, ?, ?, ?, ?, ?)`),
		addLine:  prepare(`INSERT INTO order_lines VALUES (?, ?, ?, ?, ?)`),
		reserve:  prepare(`INSERT INTO stock VALUES (?, ?) ON CONFLICT DO UPDATE SET reserved = reserved + excluded.reserved`),
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return v, nil
}

// follow applies the stream, through the stock subscriber in a consumer group, until ctx ends.
func (v *views) follow(ctx context.Context, client *redis.Client) error {
	logger := watermill.NewStdLogger(false, false)
	subscriber, err := redisstream.NewSubscriber(redisstream.SubscriberConfig{Client: client, ConsumerGroup: "views"}, logger)
	if err != nil {
		return err
	}
	router, err := message.NewRouter(message.RouterConfig{}, logger)
	if err != nil {
		return err
	}
	router.AddConsumerHandler("views", StreamKey, subscriber, v.handle)
	return router.Run(ctx)
}

// handle uses no context, as one that can be cancelled costs the driver a goroutine for each statement.
func (v *views) handle(msg *message.Message) error {
	var e event
	if err := json.Unmarshal(msg.Payload, &e); err != nil {
		return err
	}
	tx, err := v.db.Begin()
	if err != nil {
		return err
	}
	if err := v.apply(tx, msg, e); err != nil {
		return errors.Join(err, tx.Rollback())
	}
	return tx.Commit()
}

func (v *views) apply(tx *sql.Tx, msg *message.Message, e event) error {
	at := e.At.Format(time.RFC3339Nano)
	result, err := tx.Stmt(v.addEvent).Exec(msg.UUID, e.Type, at, e.OrderID, string(msg.Payload))
	if err != nil {
		return err
	}
	if added, err := result.RowsAffected(); err != nil || added == 0 {
		return err // Delivery is at least once, and this event is applied already.
	}
	if e.Type == stockReserved {
		var units map[string]int64
		if err := json.Unmarshal(e.Data, &units); err != nil {
			return err
		}
		for sku, qty := range units {
			if _, err := tx.Stmt(v.reserve).Exec(sku, qty); err != nil {
				return err
			}
		}
		return nil
	}
	var o order
	if err := json.Unmarshal(e.Data, &o); err != nil {
		return err
	}
	for i, l := range o.Lines {
		if _, err := tx.Stmt(v.addLine).Exec(o.ID, i, l.SKU, l.Qty, l.UnitPrice); err != nil {
			return err
		}
	}
	_, err = tx.Stmt(v.addOrder).Exec(o.ID, o.Customer, o.Status, o.Total, at, o.ExpiresAt.Format(time.RFC3339Nano))
	return err
}
