package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderd/domain"
)

func requireEmptyFolder(t *testing.T, folder string) {
	t.Helper()
	left, err := os.ReadDir(folder)
	require.NoError(t, err)
	require.Empty(t, left)
}

func TestDemoSellsOutWhateverTheSettings(t *testing.T) {
	t.Parallel()
	temp := t.TempDir()
	r := runProgram(t, []string{
		"TMPDIR=" + temp, "ORDERD_DATA=" + filepath.Join(temp, "mine"), "ORDERD_REDIS_URL=unix://" + filepath.Join(temp, "none.sock"),
		"ORDERD_HTTP_TOKEN=mine", "ORDERD_ORDERS_TTL=nonsense",
	}, "demo", "--json")
	require.Zero(t, r.status, r.stderr)
	sale := printedAs[flashSale](t, r)
	assert.False(t, sale.Oversold)
	assert.EqualValues(t, 100, sale.MostTaken)
	require.Len(t, sale.Rushes, 2)
	for _, rush := range sale.Rushes {
		assert.EqualValues(t, rush.Buyers, rush.Held+rush.SoldOut)
	}
	assert.EqualValues(t, sale.Rushes[0].Paid+sale.Rushes[1].Paid, sale.Views[0].Rows[0][4], "sold")
	requireEmptyFolder(t, temp)
}

func TestDemoKeepsASaleRunningUntilInterrupted(t *testing.T) {
	t.Parallel()
	temp := t.TempDir()
	demo := program(t, []string{"TMPDIR=" + temp}, "demo", "--keep", "--json")
	out, err := demo.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, demo.Start())
	defer func() {
		require.NoError(t, demo.Process.Signal(os.Interrupt))
		require.NoError(t, demo.Wait())
		requireEmptyFolder(t, temp)
	}()
	var sale struct{ URL, Data string }
	require.NoError(t, json.NewDecoder(out).Decode(&sale))
	d := &testDaemon{t: t, url: sale.URL[:len(sale.URL)-1], dir: sale.Data, http: newHTTPClient()}
	d.expect(200, "GET", "/v1/stock/phone", "")
	d.eventually("a refund is due", func() bool { return len(d.rows("SELECT * FROM refunds_due")) > 0 })
}

func TestDemoOpenToOtherMachinesHasAToken(t *testing.T) {
	assert.Empty(t, demoSettings("127.0.0.1:0").HTTP.Token)
	assert.NotEmpty(t, demoSettings(":8470").HTTP.Token)
}

func TestDemoCheckFindsAnOversell(t *testing.T) {
	var history []domain.Entry
	var head domain.Position
	oversoldAfter := func(orderID string, data domain.EventData) bool {
		entry, err := domain.Seal(head.Hash, &domain.Event{Version: 1, Seq: head.Seq + 1, Type: domain.TypeOf(data), OrderID: orderID, Data: data})
		require.NoError(t, err)
		history, head = append(history, entry), entry.Position
		check, err := checkSales(history, 1)
		require.NoError(t, err)
		return check.Oversold
	}
	one := &domain.OrderPlaced{Lines: []domain.Line{{SKU: "phone", Qty: 1}}}
	assert.False(t, oversoldAfter("A", one))
	assert.False(t, oversoldAfter("A", &domain.OrderExpired{}))
	assert.False(t, oversoldAfter("B", one))
	assert.False(t, oversoldAfter("B", &domain.OrderPaid{}))
	assert.True(t, oversoldAfter("A", &domain.OrderPaid{Late: true}))
}
