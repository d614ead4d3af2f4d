package domain

import "cmp"

// Cancel ends a pending or waiting order.
type Cancel struct {
	OrderID string `json:"order_id"`
	Reason  string `json:"reason,omitzero"`
}

// OrderCancelled says that an order was ended before it was paid.
type OrderCancelled struct {
	Status Status `json:"status"`
	Reason string `json:"reason,omitempty"`
}

// StockReleased says that an order's hold has ended without a sale.
type StockReleased struct{ Movement }

// Check implements Command.
func (c *Cancel) Check() *Refusal {
	return cmp.Or(CheckName("order_id", c.OrderID), checkReason(c.Reason))
}

func (c *Cancel) decide(t *tx) (outcome, *Refusal) {
	out := outcome{key: OrderKey(c.OrderID)}
	o := t.order(c.OrderID)
	if o == nil {
		return out, orderNotFound(c.OrderID)
	}
	switch o = t.lapse(o); o.Status {
	case Pending, Waiting:
		t.end(o, &OrderCancelled{Status: Cancelled, Reason: c.Reason})
	case Cancelled, Expired:
	default:
		return out, o.wrongStatus("cancelled")
	}
	return out, nil
}

// end closes a pending or waiting order, and gives back all that it has.
func (t *tx) end(o *Order, ending EventData) {
	if t.needAround(o); t.lacking() {
		return
	}
	t.emit(o, ending)
	if o.Status == Waiting {
		t.loosened = append(t.loosened, o.awaited())
	} else if held := o.units(); len(held) > 0 {
		t.emit(o, &StockReleased{t.move(releasing, held...)})
	}
	if o.Coupon != "" {
		t.giveCouponBack(o)
	}
}

func (t *tx) applyEnd(e *Event, status Status) {
	t.changeOrder(e, []Status{Pending, Waiting}, func(o *Order) {
		if o.Status == Waiting {
			t.leaveQueue(o)
		}
		t.addShares(o.Customer, -1, o.units()...)
		o.Status = status
	})
}

func (d *OrderCancelled) apply(t *tx, e *Event) { t.applyEnd(e, d.Status) }
