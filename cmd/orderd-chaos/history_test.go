//go:build linux

package chaos

import (
	"bytes"
	"encoding/json"
	"errors"
	"time"

	"github.com/stretchr/testify/require"
)

// event is what the checks need of one, read as docs/events.md describes it.
type event struct {
	Seq     int
	Type    string
	At      time.Time
	OrderID string `json:"order_id"`
	Data    eventData
}

type eventData struct {
	ID, Reason string
	PaymentID  string `json:"payment_id"`
	Late       bool
	Moves      []levels
}

// cause returns the ID of the command that e shows to have taken effect, or "" for
// an event that only accompanies another.
func (e event) cause() string {
	switch e.Type {
	case "StockSet", "StockAdjusted":
		return e.Data.ID
	case "OrderPlaced":
		return e.OrderID
	case "OrderPaid", "RefundDue":
		return e.Data.PaymentID
	case "OrderCancelled":
		return e.Data.Reason
	case "OrderExpired":
		return expiryOf(e.OrderID)
	}
	return ""
}

func expiryOf(order string) string { return "expiry of " + order }

func (e event) endsHold() bool {
	return e.Type == "OrderExpired" || e.Type == "OrderCancelled" || e.Type == "OrderPaid" && !e.Data.Late
}

// history returns the events of one shop after another, archived ones included. With
// an error, it returns those that could be exported.
func (r *rig) history() (events []event, broken error) {
	for _, s := range r.shops {
		out, err := r.daemons[0].tool("audit", "export", "--shop", s.name)
		broken = errors.Join(broken, err)
		for text := range bytes.Lines(out) {
			var line struct{ Event event }
			require.NoError(r.t, json.Unmarshal(text, &line))
			events = append(events, line.Event)
		}
	}
	return events, broken
}
