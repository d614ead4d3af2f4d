//go:build linux

package chaos

import (
	"bytes"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"orderd/adapters/redisserver/redistest"
)

// withoutHeadCheck returns a copy of the program in whose embedded commit script the
// head no longer matters. Each edit keeps its length, so nothing is compiled again.
func withoutHeadCheck(t *testing.T, program string) string {
	code, err := os.ReadFile(program)
	require.NoError(t, err)
	for _, edit := range [][2]string{
		{"if head ~= ARGV[1] then return {'moved'", "if false           then return {'moved'"},
		// Redis refuses an entry ID that is taken, which is a second check of the head.
		{" redis.call('XADD', events, ARGV[i],", "redis.pcall('XADD', events, ARGV[i],"},
	} {
		require.Equal(t, 1, bytes.Count(code, []byte(edit[0])), "the commit script no longer has %q", edit[0])
		code = bytes.Replace(code, []byte(edit[0]), []byte(edit[1]), 1)
	}
	broken := filepath.Join(t.TempDir(), "orderd")
	require.NoError(t, os.WriteFile(broken, code, 0o700))
	return broken
}

// raceForLastUnit has a buyer at each of two daemons ask for the one unit, over links
// so slow that both daemons decide before either commits. It returns the breaches.
func raceForLastUnit(t *testing.T, program string) (breaches []breach) {
	r := newRig(t, program, rand.New(rand.NewPCG(*seed, 0)))
	server := redistest.Start(t)
	links := []link{r.addLinkedDaemon(server), r.addLinkedDaemon(server)}
	stocking := r.record.stocking("default", 1)
	for _, d := range r.daemons {
		r.await("the unit is stocked", func() bool { return r.record.send(d, stocking, patience).Status == http.StatusOK })
	}
	for _, l := range links {
		l.delay(requests, 400*time.Millisecond)
	}
	var buyers sync.WaitGroup
	var orders []string
	for _, d := range r.daemons {
		id := r.record.newID()
		orders = append(orders, id)
		buyers.Go(func() {
			r.record.send(d, command{verb: place, id: id, order: id, shop: "default", sku: stocking.sku, qty: 1, ttl: time.Hour}, patience)
		})
	}
	buyers.Wait()
	for _, l := range links {
		l.mend()
	}
	for i, order := range orders {
		r.record.send(r.daemons[i], command{verb: cancel, id: r.record.newID(), order: order, shop: "default", sku: stocking.sku}, patience)
	}
	events, err := r.history()
	if err != nil {
		t.Log(err) // the second commit breaks the chain, too
	}
	for _, f := range judge(r.record.all(), events) {
		t.Logf("%s: %s", f.breach, f.detail)
		breaches = append(breaches, f.breach)
	}
	return breaches
}

func TestTheSuiteCatchesAnOversellWithoutTheHeadCheck(t *testing.T) {
	program := buildProgram(t)
	// Written before other tests start processes, which would inherit the open file and make it busy.
	broken := withoutHeadCheck(t, program)
	t.Parallel()
	require.Empty(t, raceForLastUnit(t, program))

	var breaches []breach
	// On a busy machine one buyer can be so late that there is no race.
	for try := 0; try < 5 && len(breaches) == 0; try++ {
		breaches = raceForLastUnit(t, broken)
	}
	require.Subset(t, breaches, []breach{oversold, notLinearizable})
}
