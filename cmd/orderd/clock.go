package main

import (
	"github.com/spf13/cobra"

	"orderd/domain"
)

func init() { register(newClock) }

func newClock(a *app) *cobra.Command {
	return remoteGroup("clock", "Go on after a jump of Redis's clock", &cobra.Command{
		Use:   "accept",
		Short: "Accept the clock of Redis as it is now",
		Long: `After a jump of Redis's clock the daemon refuses writes. If the new time is right,
this lets it go on, and every hold that is due by the new time expires.`,
		RunE: sending(a, clockTable, func([]string) (domain.Command, error) { return &domain.AcceptClock{}, nil }),
	})
}

func clockTable(clocks ...domain.Clock) table {
	var rows table
	for _, clock := range clocks {
		rows.add("Accepted the clock at " + clock.AcceptedAt.String())
	}
	return rows
}
