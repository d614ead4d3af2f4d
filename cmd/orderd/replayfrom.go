package main

import (
	"github.com/spf13/cobra"

	"orderd/projections"
)

// replayExport is `replay --from`.
func (a *app) replayExport(cmd *cobra.Command, into string, until projections.Until) error {
	file, err := a.openExport(cmd)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // it was only read
	return a.replayInto(cmd, into, file, 0, until)
}
