package audit

import (
	"cmp"
	"context"
	"errors"
	"os"

	"orderd/domain"
	"orderd/projections"
)

// Derived is what a shop derives from its history. Either part may be left out.
type Derived struct {
	Redis *Redis
	// Views is the path of the views file.
	Views string
}

// Report is the outcome of [Verify].
type Report struct {
	OK bool `json:"ok"`
	// Faults has the first fault of each part.
	Faults []Fault `json:"faults"`
	// Head is the last event that passed, and Money the sums up to it.
	Head  domain.Position  `json:"head"`
	Money []domain.Balance `json:"money"`
	// Redis and Views are set for a part that was found equal to the replay.
	Redis *RedisMatch      `json:"redis"`
	Views *domain.Position `json:"views"`
}

// Verify replays a history, checks its chain and its invariants, and compares what is
// derived from it with the replay. The shop may be taking commands all the while.
//
// What is wrong with the shop is in the report. An error means that the audit itself
// could not go on. Scratch files are in the system's folder for temporary files, and
// are gone when Verify returns.
func Verify(ctx context.Context, h History, derived Derived) (_ Report, err error) {
	r, err := newReplay(h)
	if err != nil {
		return Report{}, err
	}
	defer func() { err = errors.Join(err, r.scratch.close()) }()

	v := verifier{replay: r, report: Report{Faults: []Fault{}}}
	if err := v.note(v.run(ctx, derived)); err != nil || ctx.Err() != nil {
		return Report{}, cmp.Or(ctx.Err(), err)
	}
	v.report.OK, v.report.Head, v.report.Money = len(v.report.Faults) == 0, r.last, r.auditor.Balances()
	return v.report, nil
}

type verifier struct {
	*replay
	report Report
}

// note records a fault, and returns any other error.
func (v *verifier) note(err error) error {
	if fault, found := errors.AsType[*Fault](err); found {
		v.report.Faults = append(v.report.Faults, *fault)
		return nil
	}
	return err
}

// run goes on after a fault in the views, and ends at any other.
func (v *verifier) run(ctx context.Context, derived Derived) error {
	if derived.Views != "" {
		if err := v.checkViews(ctx, derived.Views); err != nil {
			return err
		}
	}
	if err := v.advance(ctx, v.goal(), nil); err != nil {
		return err
	}
	if err := v.auditor.Finish(); err != nil {
		return badEvent(v.last.Seq+1, "%v", err)
	}
	if derived.Redis == nil {
		return nil
	}
	var err error
	v.report.Redis, err = v.compareRedis(ctx, *derived.Redis)
	return err
}

// checkViews takes the replay as far as the views have come.
func (v *verifier) checkViews(ctx context.Context, path string) (err error) {
	folder, err := os.MkdirTemp("", "orderd-audit-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	check, viewsErr := projections.OpenCheck(ctx, path, folder)
	if errors.Is(viewsErr, os.ErrNotExist) || errors.Is(viewsErr, projections.ErrOutdatedViews) {
		return nil
	}
	if viewsErr == nil {
		views := viewsCheck{Check: check}
		if err = views.run(ctx, v.replay); err == nil && views.err == nil {
			v.report.Views = &check.Checkpoint
		}
		viewsErr, err = views.err, errors.Join(err, check.Close())
	}
	if errors.Is(viewsErr, projections.ErrScratch) {
		return viewsErr
	}
	if viewsErr != nil {
		v.report.Faults = append(v.report.Faults, Fault{Part: InViews, Detail: viewsErr.Error()})
	}
	return err
}

// viewsCheck keeps its first fault, and lets the replay go on without it.
type viewsCheck struct {
	*projections.Check
	err error
}

func (c *viewsCheck) run(ctx context.Context, r *replay) error {
	if err := c.catchUp(ctx, r); err != nil || c.err != nil {
		return err
	}
	if c.err = c.Pin(ctx); c.err != nil {
		return nil
	}
	if err := c.catchUp(ctx, r); err != nil || c.err != nil {
		return err
	}
	c.err = c.Compare(ctx)
	return nil
}

// catchUp feeds the check while the replay runs on another goroutine.
func (c *viewsCheck) catchUp(ctx context.Context, r *replay) error {
	checkpoint := Anchor{Position: c.Checkpoint, Name: "the views' checkpoint"}
	err := pipe(ctx,
		func(ctx context.Context, send func([]step) error) error { return r.reach(ctx, checkpoint, send) },
		func(steps []step) error {
			for i := 0; i < len(steps) && c.err == nil; i++ {
				c.err = c.Add(steps[i].entry, steps[i].event)
			}
			return nil
		})
	// After a fault too: the views' copy shows where a rewritten chain first differs.
	if c.err == nil {
		c.err = c.Flush()
	}
	return err
}
