package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"orderd/adapters/config"
	"orderd/adapters/doctor"
	"orderd/adapters/redisserver"
)

func init() { register(newDoctor) }

func newDoctor(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check Redis, the disk and the history's head, and say how to fix what is wrong",
		Long: `Check Redis's version, persistence, eviction, memory, notifications and clock, the
disk, permissions, the head of the hash chain, and how far the views are behind.
The daemon may be running. The exit status is 1 if a check fails; a warning leaves it 0.`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			shop, err := a.findShop(cmd)
			if err != nil {
				return err
			}
			findings := append(examineStores(cmd.Context(), shop),
				doctor.Files(shop.cfg, cmp.Or(a.configFile, os.Getenv("ORDERD_CONFIG"), config.SystemFile))...)
			healthy := !slices.ContainsFunc(findings, func(f doctor.Finding) bool { return f.Level == doctor.Fail })
			if a.json {
				err = a.printJSON(struct {
					OK       bool             `json:"ok"`
					Findings []doctor.Finding `json:"findings"`
				}{healthy, findings})
			} else {
				a.printFindings(findings)
			}
			if !healthy {
				return errors.Join(err, errReported)
			}
			return err
		},
	}
	addOfflineFlags(cmd)
	return cmd
}

func examineStores(ctx context.Context, shop localShop) []doctor.Finding {
	// The history is read whatever the server's settings. They are judged as configured.
	reading := shop.cfg
	if reading.Redis.Durability == config.DurabilityAuto {
		reading.Redis.Durability = config.DurabilityNone
	}
	link, err := openRedis(ctx, reading, redisserver.Attach, nil, nil)
	if err != nil {
		return []doctor.Finding{doctor.Unreachable(err)}
	}
	defer link.Close()
	store := link.store(shop.cfg, shop.name)
	findings := doctor.Redis(ctx, shop.cfg, store)
	history := historyOf(shop.cfg, shop.name, store)
	return append(findings, doctor.History(ctx, doctor.Shop{
		Store: store, History: history, ViewsFile: shop.folder.views(), MarkFile: shop.folder.mark(), MaxClockJump: shop.cfg.Clock.MaxJump,
	})...)
}

func (a *app) printFindings(findings []doctor.Finding) {
	for _, f := range findings {
		fmt.Fprintf(a.stdout, "%-4s  %-14s  %s\n", f.Level, f.Check, printable(f.Detail))
		if f.Fix != "" {
			fmt.Fprintf(a.stdout, "%20s  %s\n", "fix:", printable(f.Fix))
		}
	}
}
