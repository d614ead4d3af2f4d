package domain_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"orderd/domain"
)

func TestExtendCountsFromNowAndNeverShortens(t *testing.T) {
	s := given(t, place("a")).after(10 * minute)
	s.when(extend("a", `"ttl":"20m"`)).then("OrderExtended")
	s.when(extend("a", `"ttl":"1m"`)).then(nothing)
	s.when(extend("a", `"expires_at":"2027-01-15T08:05:00Z"`)).thenRefused(domain.CodeInvalid, "in the past")
	s.after(20*minute - 1).when(expire("a")).then(nothing)
	s.after(1).when(expire("a")).then("OrderExpired")
}

func TestExtendWithAnIDHappensOnce(t *testing.T) {
	s := given(t, place("a"), extend("a", `"id":"early"`, `"ttl":"10m"`), extend("a", `"id":"e"`, `"ttl":"20m"`)).after(19 * minute)
	s.when(extend("a", `"id":"e"`, `"ttl":"20m"`)).then(nothing)
	s.when(extend("a", `"id":"early"`, `"ttl":"10m"`)).then(nothing)
	s.when(extend("a", `"id":"e"`, `"ttl":"21m"`)).thenRefused(domain.CodeIDConflict, `"e"`)
	require.Equal(t, start.Add(20*minute), s.order("a").ExpiresAt)
}

func TestExtendStopsAtTheLongestLife(t *testing.T) {
	s := given(t, place("a"), place("long", `"ttl":"3h"`)).after(10 * minute)
	s.when(extend("a", `"ttl":"50m1ms"`)).thenRefused(domain.CodeLimitReached, "2027-01-15T09:00:00.000Z")
	s.when(extend("a", `"ttl":"50m"`)).then("OrderExtended")
	s.when(extend("long", `"ttl":"3h"`)).thenRefused(domain.CodeLimitReached, "2027-01-15T11:00:00.000Z")
}

func TestLongestLifeOfAWaiterStartsWithItsHold(t *testing.T) {
	s := given(t, count("phone", 0), buy("a", "phone", 1, `"wait":"5h"`)).after(2 * hour).and(count("phone", 1))
	s.when(extend("a", `"ttl":"1h"`)).then("OrderExtended")
}

func TestHoldCanBeExtendedInItsGrace(t *testing.T) {
	s := given(t, place("a", `"grace":"1m"`)).after(15 * minute)
	s.when(extend("a", `"ttl":"5m"`)).then("OrderExtended")
	require.Equal(t, start.Add(21*minute), domain.Deadline(s.order("a")))
}
