package domain

// Move is a change to one SKU, with the levels after it. Qty is the number of
// units moved; in StockSet and StockAdjusted it is the signed change of on_hand.
type Move struct {
	SKU string `json:"sku"`
	Qty int64  `json:"qty"`
	Levels
}

// Movement is the part that all stock events share: one move for each SKU.
type Movement struct {
	Moves []Move `json:"moves"`
}

// StockEvent is any event that moves stock.
type StockEvent interface {
	EventData
	StockMoves() []Move
}

// StockMoves returns the event's moves.
func (m *Movement) StockMoves() []Move { return m.Moves }

func (m *Movement) apply(t *tx, _ *Event) {
	for _, move := range m.Moves {
		s := t.copyStock(move.SKU)
		s.Levels = move.Levels
		t.putStock(s)
	}
}

// units is a number of units of one SKU.
type units struct {
	sku string
	qty int64
}

// sumUnits adds up the units of lines by SKU, in the order of first mention.
func sumUnits[L any](lines []L, unitsOf func(L) units) []units {
	all, place := make([]units, 0, len(lines)), make(map[string]int, len(lines))
	for _, l := range lines {
		u := unitsOf(l)
		if i, seen := place[u.sku]; seen {
			all[i].qty += u.qty
		} else if u.qty != 0 {
			place[u.sku], all = len(all), append(all, u)
		}
	}
	return all
}

// A shift says what moving one unit does to each level.
type shift Levels

var (
	reserving   = shift{Reserved: +1}
	releasing   = shift{Reserved: -1}
	selling     = shift{Reserved: -1, Sold: +1}
	shipping    = shift{OnHand: -1, Sold: -1}
	unselling   = shift{Sold: -1}
	shelving    = shift{OnHand: +1}
	drawingPool = shift{Sold: +1}
)

// of returns the levels after moving qty units. A SKU that is short can ship more
// than it has on record, and its shelf then stays at zero.
func (by shift) of(l Levels, qty int64) Levels {
	return Levels{
		OnHand:   max(0, l.OnHand+by.OnHand*qty),
		Reserved: l.Reserved + by.Reserved*qty,
		Sold:     l.Sold + by.Sold*qty,
	}
}

// move works out a movement of units, each of another SKU.
func (t *tx) move(by shift, all ...units) Movement {
	moves := make([]Move, len(all))
	for i, u := range all {
		moves[i] = Move{SKU: u.sku, Qty: u.qty}
		s := t.stock(u.sku)
		if s == nil {
			t.fail("SKU %q has no stock record", u.sku)
			continue
		}
		moves[i].Levels = by.of(s.Levels, u.qty)
		if s.Waiting > 0 {
			t.loosened = append(t.loosened, u.sku)
		}
	}
	return Movement{Moves: moves}
}
