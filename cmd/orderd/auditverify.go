package main

import (
	"cmp"
	"fmt"
	"io"
	"runtime/debug"

	"github.com/spf13/cobra"

	"orderd/projections/audit"
)

// verifyHeap keeps garbage from doubling the scratch's index, which is most of the heap.
const verifyHeap = 192 << 20

func newAuditVerify(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "verify",
		Short: "Replay the history, and check it, the state in Redis and the views",
		Long: `Replay the whole history and check that it has no gap, that its hash chain holds,
that every unit and all money is accounted for, and that the state in Redis and the
views equal the replay. On a fault, name the first bad event or row and exit 1.

Keep the head that it prints somewhere else, and give it to --expect next time: that
is what catches a history that was rewritten whole. Scratch files go in $TMPDIR.`,
		Example: `  orderd audit verify
  orderd audit verify --expect "$(cat yesterday.head)"
  orderd audit verify --from history.jsonl`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			debug.SetMemoryLimit(min(verifyHeap, debug.SetMemoryLimit(-1)))
			var report audit.Report
			var derived audit.Derived
			err := a.withHistory(cmd, "verifying", func(h audited) (err error) {
				derived = h.derived
				report, err = audit.Verify(cmd.Context(), h.History, h.derived)
				return err
			})
			switch {
			case err != nil:
				return err
			case a.json:
				err = a.printJSON(report)
			case report.OK:
				err = printVerified(a.stdout, report, derived)
			default:
				err = printFaults(a.stdout, report.Faults)
			}
			if !report.OK {
				return cmp.Or(err, errReported)
			}
			return err
		},
	}
}

func printVerified(w io.Writer, report audit.Report, derived audit.Derived) error {
	var rows table
	rows.add("history", fmt.Sprintf("ok: %s, with no gap, an unbroken chain, and all stock and money accounted for", counted(report.Head.Seq, "event")))
	if report.Redis != nil {
		rows.add("redis", fmt.Sprintf("ok: %s and %s equal the replay", counted(report.Redis.Records, "record"), counted(report.Redis.Deadlines, "deadline")))
	}
	if report.Views != nil {
		rows.add("views", fmt.Sprintf("ok: every row equals the replay up to event %d", report.Views.Seq))
	} else if derived.Views != "" {
		rows.add("views", fmt.Sprintf("not checked: %s is missing, or awaits a rebuild by this release", derived.Views))
	}
	for _, b := range report.Money {
		rows.add("money", fmt.Sprintf("%s: received %s = kept %s + refunded %s + due %s", currencyName(b.Currency), b.Received, b.Kept, b.Refunded, b.Due))
	}
	rows.add("head", report.Head)
	return rows.print(w)
}

func printFaults(w io.Writer, faults []audit.Fault) error {
	var rows table
	for _, fault := range faults {
		rows.add(fault.Part, "FAULT: "+fault.Detail)
	}
	return rows.print(w)
}

func currencyName(code string) string { return cmp.Or(code, "(no currency)") }
