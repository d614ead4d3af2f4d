package main

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"orderd/cmd/orderd-bench/baseline"
)

// readHistory runs, once, a subcommand that reads all of the shared store's events.
// It returns their rate, and what the views held.
func (b *bench) readHistory(ctx context.Context, args ...string) (eventsPerSecond float64, held holdings, err error) {
	s, err := b.sharedStore(ctx, b.holds)
	if err != nil {
		return 0, held, err
	}
	events, err := s.settle(ctx)
	if err != nil {
		return 0, held, err
	}
	if held, err = s.holdings(ctx); err != nil {
		return 0, held, err
	}
	elapsed, peakMB, err := b.runCLI(ctx, s.daemon, slices.Concat(args, s.where)...)
	if err != nil {
		return 0, held, err
	}
	b.report.value(fmt.Sprintf("time for %d events", events), elapsed.Seconds(), "s", nil)
	b.report.value("peak memory of the command", peakMB, "MB", nil)
	return float64(events) / elapsed.Seconds(), held, nil
}

// project times a subcommand that builds views against textbook's drain, and returns what the views should hold.
func (b *bench) project(ctx context.Context, args ...string) (holdings, error) {
	textbook, err := b.rivalRate(ctx, baseline.Textbook, b.workload)
	if err != nil {
		return holdings{}, err
	}
	rate, held, err := b.readHistory(ctx, args...)
	if err == nil {
		b.report.ratio(args[0], rate, "events/s", "textbook", textbook*eventsPerOrder, atLeast(25))
	}
	return held, err
}

func (b *bench) replay(ctx context.Context) error {
	return b.withFolder("replay", func(dir string) error {
		file := filepath.Join(dir, "replay.db")
		want, err := b.project(ctx, "replay", "--into", file)
		if err != nil {
			return err
		}
		views, err := openViews(file)
		if err != nil {
			return err
		}
		defer views.Close()
		got, err := readHoldings(ctx, views)
		if err == nil && got != want {
			err = fmt.Errorf("the live views have %+v, but the replay has %+v", want, got)
		}
		return err
	})
}

func (b *bench) rebuild(ctx context.Context) error {
	want, err := b.project(ctx, "rebuild")
	if err != nil {
		return err
	}
	return b.store.verify(ctx, want)
}

func (b *bench) audit(ctx context.Context) error {
	rate, _, err := b.readHistory(ctx, "audit", "verify")
	if err == nil {
		b.report.value("audit verify", rate, "events/s", atLeast(100_000))
	}
	return err
}
