package domain_test

import "testing"

func TestFulfillTakesSoldUnitsOffTheShelfOnce(t *testing.T) {
	s := given(t, count("phone", 5), buy("a", "phone", 2), pay("a", "p", 200))
	s.when(fulfill("a")).then("OrderFulfilled StockShipped")
	s.when(fulfill("a")).then(nothing)
	s.thenLevels("phone", 3, 0, 0)
}

func TestFulfillLeavesOutRefundedUnits(t *testing.T) {
	s := given(t, count("phone", 5), buy("a", "phone", 3), pay("a", "p", 300), refund("a", "r", lines("phone 1")))
	s.and(fulfill("a")).thenLevels("phone", 3, 0, 0)
}

func TestFulfillOfAShortSKULeavesAnEmptyShelf(t *testing.T) {
	s := given(t, count("phone", 5), buy("a", "phone", 3), pay("a", "p", 300), count("phone", 1))
	s.and(fulfill("a")).thenLevels("phone", 0, 0, 0)
}
