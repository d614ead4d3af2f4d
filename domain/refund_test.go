package domain_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"orderd/domain"
)

func (a answer) thenRefunds(amount int64) {
	a.t.Helper()
	require.Nil(a.t, a.Refusal)
	require.Equal(a.t, amount, a.Events[0].Data.(*domain.OrderRefunded).Amount)
}

func givenPaid(t *testing.T) *shop {
	return given(t, count("phone", 5), buy("a", "phone", 3), pay("a", "p", 300))
}

func TestRefundRestocksByDefaultOnlyBeforeFulfilment(t *testing.T) {
	for name, c := range map[string]struct {
		shipped bool
		restock *bool
		events  string
		onHand  int64
	}{
		"paid":               {false, nil, "OrderRefunded StockReturned", 5},
		"paid, no restock":   {false, new(false), "OrderRefunded StockWrittenOff", 2},
		"fulfilled":          {true, nil, "OrderRefunded", 2},
		"fulfilled, restock": {true, new(true), "OrderRefunded StockReturned", 5},
	} {
		t.Run(name, func(t *testing.T) {
			s := givenPaid(t)
			if c.shipped {
				s.and(fulfill("a"))
			}
			s.when(&domain.Refund{OrderID: "a", RefundID: "r", Restock: c.restock}).then(c.events).thenRefunds(300)
			s.thenStatus(domain.Refunded, "a")
			s.thenLevels("phone", c.onHand, 0, 0)
		})
	}
}

func TestRefundHappensOncePerID(t *testing.T) {
	s := givenPaid(t).and(refund("a", "r", lines("phone 1")))
	s.when(refund("a", "r", lines("phone 1"))).then(nothing)
	s.when(refund("a", "r", lines("phone 2"))).thenRefused(domain.CodeIDConflict, `"r"`)
	s.thenStatus(domain.Paid, "a")
	s.thenLevels("phone", 5, 0, 2)
}

func TestRefundsByLineShareOutTheDiscountToTheLastCent(t *testing.T) {
	s := given(t, count("phone", 5), issue("c", 100), buy("a", "phone", 3, `"coupon":"c"`), pay("a", "p", 200))
	s.when(refund("a", "1", lines("phone 1"))).thenRefunds(66)
	s.when(refund("a", "2", lines("phone 1"))).thenRefunds(67)
	s.when(refund("a", "3", lines("phone 1"))).thenRefunds(67)
	s.thenStatus(domain.Refunded, "a")
	require.Equal(t, domain.CouponStatusRedeemed, s.coupon("c").Status)
}

func TestRefundOfTheLastLineDoesNotPayOutWhatWasWithheld(t *testing.T) {
	s := givenPaid(t)
	s.when(refund("a", "1", lines("phone 2"), `"amount":150`)).thenRefunds(150)
	s.when(refund("a", "2", lines("phone 1"))).thenRefunds(100)
	s.thenStatus(domain.Refunded, "a")
}

func TestRefundsNeverPassWhatWasPaidOrTaken(t *testing.T) {
	s := givenPaid(t)
	s.when(refund("a", "money", `"amount":250`)).then("OrderRefunded").thenRefunds(250)
	s.thenLevels("phone", 5, 0, 3)
	s.when(refund("a", "x", `"amount":51`)).thenRefused(domain.CodeInvalid, "more than the 50 left")
	s.when(refund("a", "x", `"amount":0`)).thenRefused(domain.CodeInvalid, "refunds nothing")
	s.when(refund("a", "x", `"amount":1`, `"restock":true`)).thenRefused(domain.CodeInvalid, "restock needs lines")
	s.when(refund("a", "x", lines("phone 2", "phone 2"))).thenRefused(domain.CodeInvalid, "left to refund")
	s.when(refund("a", "x", lines("case 1"))).thenRefused(domain.CodeInvalid, `0 of SKU "case"`)
	s.when(refund("a", "line", lines("phone 1"))).thenRefunds(50)
	s.when(refund("a", "rest")).thenRefunds(0)
	s.thenLevels("phone", 5, 0, 0)
}

func TestRefundPicksAmongPricesOfOneSKU(t *testing.T) {
	s := given(t, count("phone", 5), place("a", lines("phone 1 100", "phone 2 40")), pay("a", "p", 180))
	s.when(refund("a", "1", lines("phone 1 40"))).thenRefunds(40)
	s.when(refund("a", "2", lines("phone 1", "phone 1 100"))).thenRefunds(140)
}

func TestRefundWithoutPricesGoesByCount(t *testing.T) {
	s := given(t, count("phone", 5), place("a", lines("phone 4")), pay("a", "p", 1000))
	s.when(refund("a", "r", lines("phone 1"))).thenRefunds(250)
}

func TestRefundOfTheLargestAmountsIsExact(t *testing.T) {
	s := given(t, count("sand", domain.MaxQty), place("a", lines("sand 1000000000000 9007")), pay("a", "p", 9007*domain.MaxQty))
	s.when(refund("a", "r", lines("sand 999999999999"))).thenRefunds(9007 * (domain.MaxQty - 1))
}

func TestRefundOfAPaymentDueSettlesItAndNothingElse(t *testing.T) {
	const due = `"payment_id":"second"`
	s := givenPaid(t)
	s.when(pay("a", "second", 300)).thenDue(domain.DueAlreadyPaid)
	order, stock := s.order("a"), s.stock("phone")

	s.when(refund("a", "r", `"payment_id":"third"`)).thenRefused(domain.CodeNotFound, "third")
	s.when(refund("a", "r", due, `"amount":1`)).thenRefused(domain.CodeInvalid, "due back whole")
	s.when(refund("a", "r", due, lines("phone 1"))).thenRefused(domain.CodeInvalid, "bought nothing")
	s.when(refund("a", "r", due)).then("RefundSettled")
	s.when(refund("a", "r", due)).then(nothing)
	s.when(refund("a", "r2", due)).thenRefused(domain.CodeWrongStatus, "refunded already")
	s.when(pay("a", "second", 300)).thenRefused(domain.CodeRefundDue, "it has been refunded")
	require.Same(t, order, s.order("a"))
	require.Same(t, stock, s.stock("phone"))
}
