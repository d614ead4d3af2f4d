package domain_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"orderd/domain"
)

const spring = `"campaign":"spring"`

func TestIssueHappensOncePerID(t *testing.T) {
	s := given(t)
	require.True(t, s.when(issue("c", 30)).then("CouponIssued").Created)
	require.False(t, s.after(minute).when(issue("c", 30)).then(nothing).Created)
	for _, other := range []*domain.IssueCoupon{issue("c", 31), issue("c", 30, ann), issue("c", 30, `"ttl":"2h"`), issue("c", 30, spring)} {
		s.when(other).thenRefused(domain.CodeIDConflict, `"c"`)
	}
}

func TestCampaignGivesTheFirstCustomersOneEachForGood(t *testing.T) {
	s := given(t, count("spring", 2), rules("spring", `"per_customer":1`))
	s.when(issue("1", 5, spring, ann)).then("CouponIssued RulesSet StockDrawn")
	s.and(void("1"))
	s.when(issue("2", 5, spring, ann)).thenRefused(domain.CodeLimitReached, "has 1")
	s.when(issue("2", 5, spring, bob)).then("CouponIssued StockDrawn")
	s.after(hour).and(expireCoupon("2"), count("spring", 2))
	s.when(issue("3", 5, spring, `"customer":"cy"`)).thenRefused(domain.CodeOutOfStock, "spring")
	s.and(count("spring", 3)).when(issue("3", 5, spring, `"customer":"cy"`)).then("CouponIssued StockDrawn")
}

func TestPoolsAndGoodsDoNotMix(t *testing.T) {
	s := given(t, count("spring", 9), issue("c", 5, spring), count("summer", 9), rules("summer", `"pool":true`), count("phone", 9), buy("a", "phone", 1))
	s.and(rules("spring", `"per_customer":5`))
	s.when(buy("b", "spring", 1, ann)).thenRefused(domain.CodeSaleClosed, "cannot be ordered")
	s.when(buy("b", "summer", 1)).thenRefused(domain.CodeSaleClosed, "cannot be ordered")
	s.when(rules("phone", `"pool":true`)).thenRefused(domain.CodeWrongStatus, "cannot become a pool")
	s.when(issue("d", 5, `"campaign":"phone"`)).thenRefused(domain.CodeWrongStatus, "SKU with orders")
	s.when(issue("d", 5, `"campaign":"winter"`)).thenRefused(domain.CodeUnknownSKU, "set its size")
}

func TestAProductMadeIntoAPoolCanGoBackOnSale(t *testing.T) {
	s := given(t, count("tv", 5), issue("c", 5, `"campaign":"tv"`), rules("tv", `"pool":false`))
	s.and(buy("a", "tv", 4)).thenLevels("tv", 5, 4, 1)
	s.when(issue("d", 5, `"campaign":"tv"`)).thenRefused(domain.CodeWrongStatus, "SKU with orders")
}

func TestCampaignKeepsToItsWindow(t *testing.T) {
	s := given(t, count("spring", 9), rules("spring", `"starts_at":"2027-01-15T09:00:00Z"`))
	s.when(issue("c", 5, spring)).thenRefused(domain.CodeSaleClosed, "starts at")
}
