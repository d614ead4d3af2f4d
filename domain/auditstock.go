package domain

// auditMoves checks that each move's levels follow from those before and its qty.
func (t *tx) auditMoves(d StockEvent) {
	for _, move := range d.StockMoves() {
		s := t.stock(move.SKU)
		if _, counted := d.(*StockSet); s == nil && counted {
			s = &Stock{SKU: move.SKU}
		}
		if s == nil {
			t.fail("SKU %q has no stock record", move.SKU)
			continue
		}
		if want := t.levelsAfter(d, s, move.Qty); move.Levels != want {
			t.fail("SKU %q had %+v, so a move of %d gives %+v, not %+v", s.SKU, s.Levels, move.Qty, want, move.Levels)
		}
	}
	if len(d.StockMoves()) == 0 {
		t.fail("it moves nothing")
	}
}

func (t *tx) levelsAfter(d StockEvent, s *Stock, qty int64) Levels {
	switch d := d.(type) {
	case *StockSet:
		onHand := d.Counted
		if d.AsOf != 0 {
			onHand = t.carryForward(s, d.Counted, d.AsOf)
		}
		if onHand != s.OnHand+qty {
			t.fail("a count of %d takes SKU %q from %d to %d on hand, which is no move of %d", d.Counted, s.SKU, s.OnHand, onHand, qty)
		}
		return t.levelsAfterShelving(&d.Movement, s, qty)
	case *StockAdjusted:
		return t.levelsAfterShelving(&d.Movement, s, qty)
	case *StockReserved:
		t.auditAvailable(s, qty)
		return reserving.of(s.Levels, qty)
	case *StockDrawn:
		t.auditAvailable(s, qty)
		return drawingPool.of(s.Levels, qty)
	case *StockReleased:
		return releasing.of(s.Levels, qty)
	case *StockSold:
		return selling.of(s.Levels, qty)
	case *StockShipped, *StockWrittenOff:
		return shipping.of(s.Levels, qty)
	case *StockReturned:
		if d.Shipped {
			return shelving.of(s.Levels, qty)
		}
		return unselling.of(s.Levels, qty)
	default:
		t.fail("the audit has no rule for it")
		return s.Levels
	}
}

// levelsAfterShelving is for the moves that no order vouches for.
func (t *tx) levelsAfterShelving(m *Movement, s *Stock, qty int64) Levels {
	switch {
	case len(m.Moves) != 1:
		t.fail("it has %d moves, not one", len(m.Moves))
	case qty > MaxQty || qty < -s.OnHand:
		t.fail("SKU %q has %d on hand, which cannot change by %d", s.SKU, s.OnHand, qty)
	}
	return shelving.of(s.Levels, qty)
}

func (t *tx) auditAvailable(s *Stock, qty int64) {
	if qty > s.Available() {
		t.fail("it takes %d of SKU %q, which had %d available", qty, s.SKU, s.Available())
	}
}
