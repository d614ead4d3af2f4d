//go:build linux

package chaos

import (
	"flag"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	faultCount = flag.Int("faults", 0, "how many faults to share among the set-ups; 0 is the short form")
	seed       = flag.Uint64("seed", 1, "decides the faults, their order, targets and lengths, and the clients' choices")
	useTmpfs   = flag.Bool("tmpfs", true, "fill real file systems if this user can mount them; otherwise limit the size of files")
)

// recoveryLimit is how soon after a fault's end service must be back.
const recoveryLimit = 5 * time.Second

func isLongForm() bool { return *faultCount > 0 }

func TestFaults(t *testing.T) {
	program := buildProgram(t)
	t.Parallel()
	t.Logf("seed %d", *seed)
	// Parallel subtests would run one to a core, though they spend their time waiting.
	var running sync.WaitGroup
	for i, s := range setups {
		running.Go(func() {
			t.Run(s.name, func(t *testing.T) {
				r := newRig(t, program, rand.New(rand.NewPCG(*seed, uint64(i))))
				kinds := s.start(r)
				r.run(deal(r.rand, kinds, (*faultCount+len(setups)-1)/len(setups)))
			})
		})
	}
	running.Wait()
}

// deal goes through the kinds in random order, again and again, until it has count
// faults. For a count of 0 it goes through them once.
func deal(random *rand.Rand, kinds []fault, count int) []fault {
	if count == 0 {
		count = len(kinds)
	}
	var dealt []fault
	for len(dealt) < count {
		for _, i := range random.Perm(len(kinds)) {
			dealt = append(dealt, kinds[i])
		}
	}
	return dealt[:count]
}

// run injects the faults one after another under load, and then judges what happened.
func (r *rig) run(faults []fault) {
	r.awaitService()
	stopClients := r.startClients()
	defer stopClients()
	var outcomes []outcome
	for i, f := range faults {
		time.Sleep(r.between(200*time.Millisecond, 500*time.Millisecond))
		r.t.Logf("%s fault %d: %s", time.Now().Format("15:04:05.000"), i+1, f.name)
		recovery := r.suffer(f)
		outcomes = append(outcomes, outcome{f.name, recovery})
		if isLongForm() {
			assert.LessOrEqual(r.t, recovery, recoveryLimit, "service came back late after fault %d: %s", i+1, f.name)
		}
	}
	stopClients()
	r.awaitHoldsEnded()

	attempts := r.record.all()
	events, err := r.history()
	require.NoError(r.t, err, "a history that cannot be read would look lost")
	r.t.Log(summary(outcomes, attempts, events))
	findings := judge(attempts, events)
	assert.Empty(r.t, findings[:min(len(findings), 20)], "%d findings", len(findings))
	r.verifyAudit()
	r.verifyArchived()
}

// suffer injects a fault, and returns how long service took to come back after it.
func (r *rig) suffer(f fault) time.Duration {
	r.repair = nil
	f.inject()
	recovery := r.awaitService()
	if r.repair != nil {
		r.repair()
		recovery = max(recovery, r.awaitService())
	}
	r.awaitRedundancy()
	return recovery
}
