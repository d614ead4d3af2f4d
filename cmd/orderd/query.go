package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io/fs"

	"github.com/spf13/cobra"

	"orderd/projections"
)

func init() { register(newQuery) }

func newQuery(a *app) *cobra.Command {
	var asCSV bool
	cmd := &cobra.Command{
		Use:   "query SQL",
		Short: "Read the views with SQL",
		Long: `Run one read-only SQLite statement on the views, whether or not the daemon is running.

Views: orders, order_lines, stock, holds, coupons, refunds_due, events, expired_keys,
stock_ledger, money_ledger, order_counts, sales_per_sku, orders_per_minute, expiring_orders.`,
		Example: `  orderd query "SELECT * FROM holds WHERE sku = 'phone'"
  orderd query --csv "SELECT * FROM sales_per_sku" > sales.csv`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if asCSV && a.json {
				return usageError("give --json or --csv, not both")
			}
			return a.runQuery(cmd, args[0], asCSV)
		},
	}
	addOfflineFlags(cmd)
	cmd.Flags().BoolVar(&asCSV, "csv", false, "print the result as CSV")
	return cmd
}

func (a *app) runQuery(cmd *cobra.Command, query string, asCSV bool) error {
	shop, err := a.findShop(cmd)
	if err != nil {
		return err
	}
	views, err := projections.OpenReader(cmd.Context(), shop.folder.views())
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("there are no views at %s; name the daemon's folder with --data, or make them with orderd rebuild", shop.folder.views())
	}
	if err != nil {
		return err
	}
	defer func() { _ = views.Close() }() // it wrote nothing

	out := bufio.NewWriterSize(a.stdout, outputBuffer)
	var format resultFormat
	switch {
	case a.json:
		format = newJSONResult(out)
	case asCSV:
		format = newCSVResult(out, isTerminal(a.stdout))
	default:
		format = &textResult{out: out}
	}
	if err := views.Query(cmd.Context(), query, format); err != nil {
		return err
	}
	return cmp.Or(format.finish(), out.Flush())
}
