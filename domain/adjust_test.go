package domain_test

import (
	"testing"

	"orderd/domain"
)

func TestAdjustHappensOncePerIDAndSKU(t *testing.T) {
	s := given(t, count("phone", 5), count("case", 5))
	s.when(adjust("phone", "delivery", 3)).then("StockAdjusted")
	s.when(adjust("phone", "delivery", 3)).then(nothing)
	s.when(adjust("phone", "delivery", 4)).thenRefused(domain.CodeIDConflict, "delivery")
	s.when(count("phone", 3, `"id":"delivery"`)).thenRefused(domain.CodeIDConflict, "delivery")
	s.when(adjust("case", "delivery", -2)).then("StockAdjusted")
	s.thenLevels("phone", 8, 0, 0)
	s.thenLevels("case", 3, 0, 0)
}

func TestAdjustStaysWithinTheShelf(t *testing.T) {
	s := given(t, count("phone", 5), buy("a", "phone", 2))
	s.when(adjust("tablet", "x", 1)).thenRefused(domain.CodeUnknownSKU, "tablet")
	s.when(adjust("phone", "x", -6)).thenRefused(domain.CodeOutOfStock, "5 on hand")
	s.when(adjust("phone", "x", domain.MaxQty)).thenRefused(domain.CodeInvalid, "past 1000000000000")
	s.when(adjust("phone", "x", -5)).then("StockAdjusted")
	s.thenLevels("phone", 0, 2, 0)
}
