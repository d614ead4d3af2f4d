package baseline

import (
	"time"

	"github.com/segmentio/encoding/json"
)

// The Redis keys that the benchmark reads to check a baseline's work.
const (
	// StreamKey holds two events for each order.
	StreamKey = "events"
	// DeadlinesKey holds one member for each order.
	DeadlinesKey = "deadlines"
)

// StockKey names the counter of a SKU's available units.
func StockKey(sku string) string { return "stock:" + sku }

func orderKey(id string) string { return "order:" + id }
func holdKey(id string) string  { return "hold:" + id }

type line struct {
	SKU       string `json:"sku"`
	Qty       int64  `json:"qty"`
	UnitPrice int64  `json:"unit_price"`
}

type order struct {
	ID        string    `json:"id"`
	Customer  string    `json:"customer"`
	Status    string    `json:"status"`
	Lines     []line    `json:"lines"`
	Total     int64     `json:"total"`
	Currency  string    `json:"currency"`
	TTL       string    `json:"ttl,omitempty"`
	PlacedAt  time.Time `json:"placed_at"`
	ExpiresAt time.Time `json:"expires_at"`

	units  map[string]int64 // by SKU
	record []byte           // the order as JSON: stored, and sent as the reply
}

const (
	orderPlaced   = "OrderPlaced"
	stockReserved = "StockReserved"
)

type event struct {
	Type    string          `json:"type"`
	At      time.Time       `json:"at"`
	OrderID string          `json:"order_id"`
	Data    json.RawMessage `json:"data"`
}

// events returns the payloads of OrderPlaced and StockReserved.
func (o *order) events() (placed, reserved []byte, err error) {
	units, err := json.Marshal(o.units)
	if err != nil {
		return nil, nil, err
	}
	placed, err = json.Marshal(event{orderPlaced, o.PlacedAt, o.ID, o.record})
	if err != nil {
		return nil, nil, err
	}
	reserved, err = json.Marshal(event{stockReserved, o.PlacedAt, o.ID, units})
	return placed, reserved, err
}
