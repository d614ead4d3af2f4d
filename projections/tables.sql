-- The private tables. A change to any .sql file needs a new schemaVersion.
-- Everything here must open in sqlite3 3.40.
--
-- Times are Unix milliseconds. An order's key is the seq of its OrderPlaced, so
-- new rows land at the end of each table whatever the orders' IDs look like.

-- Every release reads checkpoint, and event_log's seq, hash and payload, in the
-- files of earlier ones. Those columns never change.
CREATE TABLE checkpoint (
    seq  INTEGER NOT NULL,
    hash BLOB NOT NULL
);
INSERT INTO checkpoint VALUES (0, zeroblob(32));

CREATE TABLE event_log (
    seq       INTEGER PRIMARY KEY,
    type      TEXT,
    at        INTEGER,
    order_seq INTEGER,
    hash      BLOB,
    payload   TEXT
);

CREATE TABLE order_rows (
    seq             INTEGER PRIMARY KEY,
    id              TEXT,
    customer        TEXT,
    status          TEXT,
    total           INTEGER,
    currency        TEXT,
    placed_at       INTEGER,
    expires_at      INTEGER,
    last_seq        INTEGER,
    coupon          TEXT,
    discount        INTEGER DEFAULT 0,
    grace           INTEGER DEFAULT 0,
    payment_id      TEXT,
    paid_amount     INTEGER DEFAULT 0,
    paid_at         INTEGER,
    fulfilled_at    INTEGER,
    refunded_amount INTEGER DEFAULT 0,
    metadata        TEXT
);

-- status repeats the order's, so that one index finds a SKU's holds.
CREATE TABLE line_rows (
    order_seq    INTEGER,
    line         INTEGER,
    lines_before INTEGER, -- of all earlier orders
    sku          TEXT,
    status       TEXT,
    qty          INTEGER,
    unit_price   INTEGER,
    refunded_qty INTEGER DEFAULT 0,
    PRIMARY KEY (order_seq, line)
) WITHOUT ROWID;

CREATE TABLE stock_rows (
    sku          TEXT PRIMARY KEY,
    on_hand      INTEGER DEFAULT 0,
    reserved     INTEGER DEFAULT 0,
    sold         INTEGER DEFAULT 0,
    available    INTEGER DEFAULT 0,
    short        INTEGER DEFAULT 0,
    waiting      INTEGER DEFAULT 0,
    per_customer INTEGER,
    cap_group    TEXT,
    starts_at    INTEGER,
    ends_at      INTEGER,
    pool         INTEGER DEFAULT 0
) WITHOUT ROWID;

CREATE TABLE move_rows (
    seq       INTEGER,
    sku       TEXT,
    qty       INTEGER,
    on_hand   INTEGER,
    reserved  INTEGER,
    sold      INTEGER,
    available INTEGER,
    short     INTEGER,
    PRIMARY KEY (seq, sku)
) WITHOUT ROWID;

CREATE TABLE money_rows (
    seq        INTEGER PRIMARY KEY,
    at         INTEGER,
    order_seq  INTEGER,
    kind       TEXT,
    payment_id TEXT,
    amount     INTEGER,
    currency   TEXT,
    refund_id  TEXT
);

CREATE TABLE due_rows (
    seq        INTEGER PRIMARY KEY,
    at         INTEGER,
    order_seq  INTEGER,
    payment_id TEXT,
    amount     INTEGER,
    currency   TEXT,
    reason     TEXT,
    UNIQUE (order_seq, payment_id)
);

CREATE TABLE coupon_rows (
    seq           INTEGER PRIMARY KEY,
    id            TEXT UNIQUE,
    customer      TEXT,
    status        TEXT,
    amount        INTEGER,
    campaign      TEXT,
    issued_at     INTEGER,
    expires_at    INTEGER,
    order_id      TEXT,
    redemption_id TEXT,
    last_seq      INTEGER
);

CREATE TABLE key_rows (
    seq       INTEGER PRIMARY KEY,
    at        INTEGER,
    key       TEXT,
    key_bytes BLOB,
    server    TEXT,
    db        INTEGER,
    deadline  INTEGER,
    inferred  INTEGER
);

-- Running totals, which are as quick to read after millions of orders as after one.

-- name is an order status, or 'refunds_due'.
CREATE TABLE counters (
    name TEXT PRIMARY KEY,
    n    INTEGER
) WITHOUT ROWID;

CREATE TABLE minute_rows (
    minute          INTEGER PRIMARY KEY,
    placed          INTEGER,
    paid            INTEGER,
    expired         INTEGER,
    cancelled       INTEGER,
    placed_paid     INTEGER,
    placed_expired  INTEGER,
    lateness_sum_ms INTEGER,
    lateness_max_ms INTEGER
);

CREATE TABLE sale_rows (
    sku             TEXT PRIMARY KEY,
    orders          INTEGER,
    units           INTEGER,
    amount          INTEGER,
    refunded_units  INTEGER,
    refunded_amount INTEGER
) WITHOUT ROWID;
