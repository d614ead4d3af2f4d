//go:build linux

package chaos

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
)

// outcome is a fault's name, and how long after its end service was back.
type outcome struct {
	fault    string
	recovery time.Duration
}

func summary(outcomes []outcome, attempts []attempt, events []event) string {
	recoveries := map[string][]time.Duration{}
	for _, o := range outcomes {
		recoveries[o.fault] = append(recoveries[o.fault], o.recovery)
	}
	var unknown, soldOut, expired int
	for _, a := range attempts {
		if a.unknown() {
			unknown++
		} else if a.Word == "out_of_stock" {
			soldOut++
		}
	}
	for _, e := range events {
		if e.Type == "OrderExpired" {
			expired++
		}
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%d faults, %d requests (%d unknown, %d sold out), %d events (%d expiries)\n",
		len(outcomes), len(attempts), unknown, soldOut, len(events), expired)
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "fault\ttimes\tslowest recovery")
	for _, name := range slices.Sorted(maps.Keys(recoveries)) {
		fmt.Fprintf(table, "%s\t%d\t%s\n", name, len(recoveries[name]), slices.Max(recoveries[name]).Round(time.Millisecond))
	}
	_ = table.Flush()
	return text.String()
}
