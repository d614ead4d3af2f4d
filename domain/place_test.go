package domain_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"orderd/domain"
)

func TestPlaceHoldsAllLines(t *testing.T) {
	s := given(t, count("phone", 5), count("case", 5))
	placed := s.when(place("a", lines("phone 2 300", "case 1 25"), `"currency":"eur"`)).then("OrderPlaced StockReserved")
	o := placed.Result.(*domain.Order)
	require.True(t, placed.Created)
	require.Equal(t, []any{domain.Pending, int64(625), "EUR", start.Add(15 * minute)}, []any{o.Status, o.Total, o.Currency, o.ExpiresAt})
	s.thenLevels("phone", 5, 2, 0)
	s.thenLevels("case", 5, 1, 0)
}

func TestPlaceHoldsNothingIfOneLineFails(t *testing.T) {
	s := given(t, count("phone", 5), count("case", 1))
	s.when(place("a", lines("phone 1", "case 2"))).thenRefused(domain.CodeOutOfStock, `"case" has 1 available`)
	s.when(place("a", lines("phone 1", "case 1", "case 1"))).thenRefused(domain.CodeOutOfStock, "the 2 needed")
	s.when(place("a", lines("case 1 10", "case 1 20"))).thenRefused(domain.CodeOutOfStock, "the 2 needed")
	s.when(place("a", lines("phone 1", "tablet 1"))).thenRefused(domain.CodeUnknownSKU, "tablet")
	s.thenLevels("phone", 5, 0, 0)
}

func TestPlaceSumsLinesOfOneSKUAndPrice(t *testing.T) {
	s := given(t, count("phone", 9), place("a", lines("phone 1 10", "phone 2 0", "phone 3 10")))
	require.Equal(t, []domain.Line{{SKU: "phone", Qty: 4, UnitPrice: 10}, {SKU: "phone", Qty: 2}}, s.order("a").Lines)
	s.thenLevels("phone", 9, 6, 0)
}

func TestPlaceWithoutLinesIsAPlainTimeout(t *testing.T) {
	s := given(t)
	s.when(place("form", `"ttl":"1500ms"`)).then("OrderPlaced")
	s.after(1500).when(expire("form")).then("OrderExpired")
}

func TestPlaceLastsUntilAGivenTime(t *testing.T) {
	s := given(t, place("a", `"expires_at":"2027-01-15T10:30:00+02:00"`))
	require.Equal(t, start.Add(30*minute), s.order("a").ExpiresAt)
	s.when(place("b", `"expires_at":"2027-01-15T08:00:00Z"`)).thenRefused(domain.CodeInvalid, "in the past")
}

func TestPlaceRepeatedAnswersWithTheOrderAsItIsNow(t *testing.T) {
	const life = `"expires_at":"2027-01-15T08:01:00Z"`
	s := given(t, count("phone", 2), count("case", 1), place("a", lines("phone 2", "case 1"), life, `"metadata":{"x":1,"y":2}`))
	again := place("a", lines("case 1", "phone 1", "phone 1"), life, `"metadata":{ "y":2, "x":1 }`)
	require.False(t, s.when(again).then(nothing).Created)

	s.and(pay("a", "p", 0), refund("a", "r", lines("phone 1"))).after(hour)
	require.Equal(t, domain.Paid, s.when(again).then(nothing).Result.(*domain.Order).Status)
}

func TestPlaceWithOtherContentConflicts(t *testing.T) {
	s := given(t, count("phone", 9), buy("a", "phone", 1))
	for field, cause := range map[string]string{
		`"customer":"bob"`: "customer", lines("phone 2 100"): "lines", lines("phone 1 99"): "lines", `"currency":"EUR"`: "currency",
		`"coupon":"c"`: "coupon", `"ttl":"1m"`: "ttl", `"wait":"1m"`: "wait", `"grace":"1m"`: "grace", `"metadata":{"x":1}`: "metadata",
	} {
		s.when(buy("a", "phone", 1, field)).thenRefused(domain.CodeIDConflict, cause)
	}
}

func TestLargestOrderTakesFewLoads(t *testing.T) {
	s := given(t)
	var all []string
	for i := range domain.MaxLines {
		sku := fmt.Sprint("sku", i)
		s.and(count(sku, 1), rules(sku, `"per_customer":1`, fmt.Sprintf(`"cap_group":"g%d"`, i)))
		all = append(all, sku+" 1")
	}
	for _, c := range []domain.Command{place("a", `"customer":"ann"`, lines(all...)), pay("a", "p", 0), fulfill("a"), refund("a", "r", `"restock":true`)} {
		d, rounds := storeOf(s.State).decide(t, domain.NewState(s.Head.Seq), s.input(c))
		require.LessOrEqual(t, rounds, 3, "%T", c)
		require.Len(t, d.Events, 2)
		s.and(c)
	}
	slices.Reverse(all)
	s.when(place("a", `"customer":"ann"`, lines(all...))).then(nothing)
}
