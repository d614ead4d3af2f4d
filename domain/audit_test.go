package domain_test

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"orderd/domain"
	"orderd/domain/domaintest"
)

// history is a list of events to tamper with.
type history []*domain.Event

func historyOf(t *testing.T, entries []domain.Entry) history {
	var h history
	for _, entry := range entries {
		e, err := domain.DecodeEvent(entry.Payload)
		require.NoError(t, err)
		h = append(h, e)
	}
	return h
}

// sealed numbers and chains the events afresh, as a careful forger would.
func (h history) sealed(t *testing.T) []domain.Entry {
	var entries []domain.Entry
	var previous domain.Hash
	placedAt := map[uint64]uint64{}
	for i, original := range h {
		e := *original
		if e.Seq = uint64(i + 1); e.Type == "OrderPlaced" {
			placedAt[original.Seq] = e.Seq
		}
		e.OrderSeq, e.Type = placedAt[e.OrderSeq], domain.TypeOf(e.Data)
		entry, err := domain.Seal(previous, &e)
		require.NoError(t, err)
		entries, previous = append(entries, entry), entry.Hash
	}
	return entries
}

func (h history) event(seq int) *domain.Event { return h[seq-1] }

func (h history) move(seq int) *domain.Move {
	return &h.event(seq).Data.(domain.StockEvent).StockMoves()[0]
}

func data[D domain.EventData](h history, seq int) D { return h.event(seq).Data.(D) }

func auditedShop(t *testing.T) *shop {
	s := given(t,
		count("phone", 3), // 1
		issue("c", 50),    // 2
		buy("a", "phone", 2, `"coupon":"c"`, `"currency":"EUR"`), // 3 placed, 4 reserved, 5 coupon held
		buy("b", "phone", 1), // 6 placed, 7 reserved
	)
	s.after(minute).and(pay("a", "p", 150))                        // 8 paid, 9 sold, 10 coupon redeemed
	s.when(pay("a", "again", 150)).thenDue(domain.DueAlreadyPaid)  // 11
	s.after(14 * minute).and(expire("b"))                          // 12 expired, 13 released
	s.and(refund("a", "r1", lines("phone 1")))                     // 14 refunded, 15 returned
	s.and(refund("a", "r2", `"payment_id":"again"`), fulfill("a")) // 16 settled, 17 fulfilled, 18 shipped
	s.and(issue("d", 5)).after(hour).and(expireCoupon("d"))        // 19 issued, 20 expired
	return s
}

func TestAuditNamesTheFirstEditedEvent(t *testing.T) {
	entries := auditedShop(t).Entries
	for name, c := range map[string]struct {
		edit  func(history)
		seq   int
		cause string
	}{
		"a count's level":    {func(h history) { h.move(1).OnHand = 4 }, 1, "a move of 3 gives"},
		"a count's move":     {func(h history) { h.move(1).OnHand, h.move(1).Qty = 4, 4 }, 1, "a count of 3"},
		"a hold's level":     {func(h history) { h.move(7).Reserved = 2 }, 7, "a move of 1 gives"},
		"a hold's units":     {func(h history) { h.move(4).Qty, h.move(4).Reserved = 1, 1 }, 4, `which are [2 of "phone"]`},
		"a release's units":  {func(h history) { h.move(13).Qty, h.move(13).Reserved = 2, -1 }, 13, "not the units"},
		"a release as sale":  {func(h history) { h[12].Data = &domain.StockSold{Movement: data[*domain.StockReleased](h, 13).Movement} }, 13, "StockReleased of order"},
		"a total":            {func(h history) { data[*domain.OrderPlaced](h, 3).Total-- }, 3, "a total of 150"},
		"a payment's amount": {func(h history) { data[*domain.OrderPaid](h, 8).Amount-- }, 8, "costs 150"},
		"a status":           {func(h history) { data[*domain.OrderExpired](h, 12).Status = domain.Pending }, 12, "leaves the order expired"},
		"an early expiry":    {func(h history) { h[11].At--; h[12].At-- }, 12, "before the deadline"},
		"a coupon's expiry":  {func(h history) { h[19].At-- }, 20, "before the deadline"},
		"a lapsed payment":   {func(h history) { h[7].At = start.Add(15 * minute) }, 8, "had lapsed"},
		"time":               {func(h history) { h[10].At-- }, 11, "before the previous event"},
		"a split command":    {func(h history) { h[2].Last = true }, 3, "StockReserved must follow"},
		"joined commands":    {func(h history) { h[6].Last = false }, 8, "did not end its command"},
		"a payment twice":    {func(h history) { data[*domain.RefundDue](h, 11).PaymentID = "p" }, 11, "on record already"},
		"a refund's amount":  {func(h history) { data[*domain.OrderRefunded](h, 14).Amount++ }, 14, "does not add up"},
		"a refund's money":   {func(h history) { data[*domain.OrderRefunded](h, 14).Currency = "USD" }, 14, `currency is "USD"`},
		"a refund's units":   {func(h history) { data[*domain.OrderRefunded](h, 14).Lines[0].Qty = 3 }, 14, "does not fit the line"},
		"a return's source":  {func(h history) { data[*domain.StockReturned](h, 15).Shipped = true }, 15, "was shipped"},
		"a settled amount":   {func(h history) { data[*domain.RefundSettled](h, 16).Amount-- }, 16, "does not add up"},
		"a refund past the payment": {func(h history) {
			d := data[*domain.OrderRefunded](h, 14)
			d.Amount, d.RefundedAmount = 151, 151
		}, 14, "past the 150 paid"},
		"an oversale with levels to match": {func(h history) {
			d := data[*domain.OrderPlaced](h, 6)
			d.Lines[0].Qty, d.Total, h.move(7).Qty, h.move(7).Reserved = 2, 200, 2, 4
		}, 7, "had 1 available"},
	} {
		t.Run(name, func(t *testing.T) {
			h := historyOf(t, entries)
			c.edit(h)
			_, err := audit(t, h.sealed(t), 1)
			require.ErrorContains(t, err, c.cause)
			require.Regexp(t, fmt.Sprintf("^event %d ", c.seq), err.Error())
		})
	}
}

func TestAuditNamesEventsThatWereAddedOrTakenOut(t *testing.T) {
	h := historyOf(t, auditedShop(t).Entries)
	for name, c := range map[string]struct {
		forged history
		want   string
	}{
		"a hold without its stock": {slices.Concat(h[:3], h[4:]), `^event 4 .*StockReserved of order "a" must come here`},
		"stock without its order":  {slices.Concat(h[:5], h[6:]), "^event 6 .*no event before it calls for it"},
		"a hold released twice":    {slices.Concat(h[:13], h[12:]), "^event 14 .*no event before it calls for it"},
		"a hold ended twice":       {slices.Concat(h[:13], h[11:]), `^event 14 .*order "b" is expired`},
		"a refund made twice":      {slices.Concat(h[:15], h[13:]), `^event 16 .*refund "r1" is not a new one`},
		"a settlement of nothing":  {slices.Concat(h[:10], h[11:]), `^event 15 .*payment "again" is not due`},
		"a tail cut in a command":  {h[:8], "^event 9 is missing"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := audit(t, c.forged.sealed(t), 1)
			require.Error(t, err)
			require.Regexp(t, c.want, err.Error())
		})
	}
}

func TestAuditFindsAnyEditedFigureOfAMove(t *testing.T) {
	random, err := domaintest.RandomShop(3, 400)
	require.NoError(t, err)
	h := historyOf(t, random.Entries)
	for i, e := range h {
		if _, moves := e.Data.(domain.StockEvent); !moves {
			continue
		}
		m := h.move(i + 1)
		figure := []*int64{&m.Qty, &m.OnHand, &m.Reserved, &m.Sold}[i%4]
		*figure++
		_, err := audit(t, h[:i+1].sealed(t), 50)
		require.ErrorContains(t, err, fmt.Sprintf("event %d (%s)", e.Seq, e.Type))
		*figure--
	}
}

// Not every edit can be found, since a forged history may be a possible one.
func TestAuditNeverBlamesAnEventBeforeTheEdit(t *testing.T) {
	random, err := domaintest.RandomShop(4, 300)
	require.NoError(t, err)
	figures, r := regexp.MustCompile(`:(-?\d+|true|"[a-z]+")`), rand.New(rand.NewPCG(1, 1))
	values := []string{"0", "-1", "9223372036854775807", "-9223372036854775808", "false", `""`, `"waiting"`, `"paid"`}
	found := 0
	for range 300 {
		at := r.IntN(len(random.Entries))
		entries := slices.Clone(random.Entries)
		payload := entries[at].Payload
		places := figures.FindAllIndex(payload, -1)
		place := places[r.IntN(len(places))]
		entries[at].Payload = slices.Concat(payload[:place[0]+1], []byte(values[r.IntN(len(values))]), payload[place[1]:])
		var previous domain.Hash
		for i := range entries {
			previous = previous.Next(entries[i].Payload)
			entries[i].Hash = previous
		}
		if _, err := audit(t, entries, 50); err != nil {
			var blamed int
			_, scanErr := fmt.Sscanf(err.Error(), "event %d", &blamed)
			require.NoError(t, scanErr, err)
			require.Greater(t, blamed, at, err)
			found++
		}
	}
	require.Greater(t, found, 150)
}

func TestAuditPassesRandomHistoriesHoweverTheyAreLoaded(t *testing.T) {
	for seed, page := range []int{1, 7, 1_000_000} {
		random, err := domaintest.RandomShop(uint64(seed), 3000)
		require.NoError(t, err)
		var auditor domain.Auditor
		records, err := replay(t, random.Entries, page, auditor.Apply)
		require.NoError(t, err)
		require.NoError(t, auditor.Finish())
		require.Equal(t, storeOf(random.State), records)
	}
}

func TestAuditSumsMoneyByCurrency(t *testing.T) {
	s := auditedShop(t)
	s.when(pay("b", "odd", 7, `"currency":"JPY"`)).thenDue(domain.DueWrongAmount)
	auditor, err := audit(t, s.Entries, 1)
	require.NoError(t, err)
	require.Equal(t, "[{EUR 300 75 225 0} {JPY 7 0 0 7}]", fmt.Sprint(auditor.Balances()))
}

func TestAuditSumsDoNotOverflow(t *testing.T) {
	const payments = 2100
	s := given(t, place("a"), cancel("a"))
	for i := range payments {
		s.when(pay("a", strconv.Itoa(i), domain.MaxAmount)).thenDue(domain.DueCancelled)
	}
	auditor, err := audit(t, s.Entries, 100)
	require.NoError(t, err)
	want := new(big.Int).Mul(big.NewInt(payments), big.NewInt(domain.MaxAmount))
	require.False(t, want.IsUint64())
	require.Equal(t, want.String(), auditor.Balances()[0].Due.String())
}

func TestAuditLetsOnlyAnAcceptedClockRunBackwards(t *testing.T) {
	s := given(t, count("phone", 1)).after(-hour).and(&domain.AcceptClock{}, count("phone", 2))
	h := historyOf(t, s.Entries)
	_, err := audit(t, slices.Concat(h[:1], h[2:]).sealed(t), 1)
	require.ErrorContains(t, err, "before the previous event")
}

// BenchmarkAudit opens, checks and applies events, with a new State every thousand.
func BenchmarkAudit(b *testing.B) {
	random, err := domaintest.RandomShop(1, 20_000)
	require.NoError(b, err)
	for b.Loop() {
		_, err := audit(b, random.Entries, 1000)
		require.NoError(b, err)
	}
	b.ReportMetric(float64(b.N*len(random.Entries))/b.Elapsed().Seconds(), "events/s")
}
