package domain_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"orderd/domain"
)

func TestCancelFreesTheStockOnce(t *testing.T) {
	s := given(t, count("phone", 1), buy("a", "phone", 1))
	cancelled := s.when(&domain.Cancel{OrderID: "a", Reason: "too slow"}).then("OrderCancelled StockReleased")
	require.Equal(t, &domain.OrderCancelled{Status: domain.Cancelled, Reason: "too slow"}, cancelled.Events[0].Data)
	s.and(buy("b", "phone", 1))
	s.when(cancel("a")).then(nothing)
	s.after(hour).when(expire("a")).then(nothing)
	s.thenLevels("phone", 1, 1, 0)
}
