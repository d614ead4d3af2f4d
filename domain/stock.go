package domain

// Levels are a SKU's unit counts.
type Levels struct {
	// OnHand is what is on the shelf, reserved and sold units included.
	OnHand int64 `json:"on_hand"`
	// Reserved is held by pending orders.
	Reserved int64 `json:"reserved"`
	// Sold is paid and not yet shipped. For a campaign pool it is what was issued.
	Sold int64 `json:"sold"`
}

// Available returns the units that nobody holds.
func (l Levels) Available() int64 { return max(0, l.OnHand-l.Reserved-l.Sold) }

// Short returns the units that are promised and not on the shelf.
func (l Levels) Short() int64 { return max(0, l.Reserved+l.Sold-l.OnHand) }

// Stock is the state of one SKU.
type Stock struct {
	SKU string
	Levels
	Rules
	// Waiting is the number of units that waiting orders ask for.
	Waiting int64

	queue queue
	shelf shelfLog
	// counted is the latest count's event, and when that count was taken.
	counted moment
}

func (s *Stock) fields(c *codec) {
	number(c, &s.OnHand)
	number(c, &s.Reserved)
	number(c, &s.Sold)
	s.shelf.fields(c)
	s.Rules.fields(c)
	number(c, &s.Waiting)
	s.queue.fields(c)
	number(c, &s.counted.seq)
	number(c, &s.counted.at)
}

// free returns the units that a newcomer may take: those not owed to waiters.
func (s *Stock) free() int64 { return max(0, s.Available()-s.Waiting) }

func (s *Stock) deadline() Time {
	if s.canServe() {
		return DueNow
	}
	return 0
}

// StockView is a SKU as users see it.
type StockView struct {
	SKU string `json:"sku"`
	Levels
	Available int64 `json:"available"`
	Short     int64 `json:"short"`
	Waiting   int64 `json:"waiting"`
	Rules
}

// View returns s as users see it.
func (s *Stock) View() StockView {
	return StockView{SKU: s.SKU, Levels: s.Levels, Available: s.Available(), Short: s.Short(), Waiting: s.Waiting, Rules: s.Rules}
}

func (t *tx) stock(sku string) *Stock { return find[*Stock](t, StockKey(sku)) }

// copyStock returns a copy of the SKU's state, which starts empty.
func (t *tx) copyStock(sku string) *Stock {
	s := copyOf[Stock](t, StockKey(sku))
	s.SKU = sku
	return s
}

func (t *tx) putStock(s *Stock) { t.put(StockKey(s.SKU), s) }

func unknownSKU(sku string) *Refusal {
	return Refuse(CodeUnknownSKU, "SKU %q is unknown; set its stock first", sku)
}
