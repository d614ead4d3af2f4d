package domain_test

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"orderd/domain"
)

var update = flag.Bool("update", false, "rewrite the pinned format; never for a version that has been released")

// pinnedShop writes every field of every event, and leaves every kind of record.
func pinnedShop(t testing.TB) *shop {
	s := given(t,
		count("phone", 6, `"id":"count-1"`, asOf(start)),
		adjust("phone", "delivery-1", 2, `"reason":"<b>\u2028\"é\"\n"`),
		rules("phone", `"per_customer":20`, `"cap_group":"phones"`, `"starts_at":"2027-01-15T08:00:00Z"`, `"ends_at":"2027-01-16T08:00:00Z"`),
		count("spring", 5), issue("c", 30, ann, spring), issue("d", 5), issue("e", 5), issue("f", 5), issue("g", 5),
		buy("a", "phone", 4, ann, useCoupon, `"currency":"EUR"`, `"ttl":"10m"`, `"grace":"30s"`, `"metadata":{"n":12345678901234567890,"s":"<\u00e9>"}`),
		place("b", bob, lines("phone 4 0"), `"expires_at":"2027-01-15T08:01:00Z"`, `"coupon":"d"`),
		buy("w", "phone", 1, bob, waits),
	)
	s.after(1500).and(extend("a", `"id":"extend-1"`, `"ttl":"20m"`), pay("a", "p", 370))
	s.when(pay("a", "q", 370)).thenDue(domain.DueAlreadyPaid)
	s.after(minute).and(
		refund("a", "r1", `"payment_id":"q"`), expire("b"),
		refund("a", "r2", lines("phone 1 100"), `"amount":90`, `"restock":false`), fulfill("a"),
		refund("a", "r3", lines("phone 1"), `"restock":true`), pay("b", "p", 0, `"currency":"JPY"`),
		&domain.Cancel{OrderID: "w", Reason: "too slow"},
		redeem("e", "till-1"), &domain.VoidCoupon{CouponID: "f", Reason: "fraud"},
	)
	var many []string // more than one customer's record lists
	for i := range 33 {
		s.and(count(fmt.Sprint(i), 1))
		many = append(many, fmt.Sprint(i, " 1"))
	}
	return s.after(hour).and(
		place("many", `"customer":"cy"`, lines(many...)),
		expireCoupon("g"), buy("x", "phone", 3, bob, waits), buy("y", "phone", 1, bob, waits), &domain.AcceptClock{},
		&domain.ReportKey{Expired: domain.KeyExpired{Key: "cart:?", KeyBase64: []byte("cart:\xff"), Server: "cache:6379", DB: 2, Deadline: start, Inferred: true}},
	)
}

// Stored events, records and the digests in them must stay as they are for good.
func TestStoredFormatIsPinned(t *testing.T) {
	s := pinnedShop(t)
	var text strings.Builder
	types, kinds := map[domain.EventType]bool{}, map[string]bool{}
	for _, entry := range s.Entries {
		fmt.Fprintf(&text, "%s\n", entry.Payload)
		types[entry.Type] = true
	}
	fmt.Fprintln(&text, s.Head)
	records := storeOf(s.State)
	for _, key := range slices.Sorted(maps.Keys(records)) {
		fmt.Fprintf(&text, "%q %x\n", key, records[key])
		kinds[key[:1]] = true
	}
	require.Len(t, types, len(domain.AllEvents()))
	for kind := range rune(128) {
		_, err := domain.ParseKey(string(kind))
		require.Equal(t, err == nil, kinds[string(kind)], "records of kind %q", kind)
	}

	path := fmt.Sprintf("testdata/format-%d.txt", domain.FormatVersion)
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(text.String()), 0o600))
	}
	pinned, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, string(pinned), text.String())
}

func TestNewerOrDamagedDataIsRefused(t *testing.T) {
	_, err := domain.DecodeEvent([]byte(`{"v":2,"seq":7,"type":"OrderTeleported","data":{}}`))
	require.ErrorIs(t, err, domain.ErrNewerFormat)
	for _, payload := range []string{"", `{"v":1,"type":"Unknown","data":{}}`, `{"v":1,"type":"StockSet","data":null}`, `{"v":1,"type":"StockSet","data":{`} {
		_, err := domain.DecodeEvent([]byte(payload))
		require.Error(t, err, payload)
	}
	for _, stored := range []string{"", "\x80", "\x7e", strings.Repeat("\x00", 99) + "\x02"} {
		_, err := domain.DecodeRecord(domain.OrderKey("a"), stored)
		require.ErrorContains(t, err, "damaged", "%q", stored)
	}
}

func TestOpenFindsGapsAndEdits(t *testing.T) {
	entries := pinnedShop(t).Entries
	_, err := entries[0].Open(entries[2].Payload, entries[2].Hash)
	require.ErrorContains(t, err, "event 2 is missing")
	_, err = entries[0].Open(append(entries[1].Payload, ' '), entries[1].Hash)
	require.ErrorContains(t, err, "event 2 breaks the hash chain")
}
