package audit

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"orderd/domain"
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
	if derived.Views == "" {
		return v.finish(ctx, derived.Redis)
	}
	views, err := openViews(ctx, derived.Views)
	if err != nil {
		return err
	}
	if err = views.follow(ctx, v.replay); err == nil {
		var comparing sync.WaitGroup
		comparing.Go(func() { views.compare(ctx) })
		err = v.finish(ctx, derived.Redis)
		comparing.Wait()
	}
	v.report.Views = views.matched
	return cmp.Or(v.note(err), v.note(views.verdict()), views.close())
}

// finish takes the replay to the end of the history, and compares Redis with it.
func (v *verifier) finish(ctx context.Context, redis *Redis) (err error) {
	if err := v.advance(ctx, v.goal(), nil); err != nil {
		return err
	}
	if err := v.auditor.Finish(); err != nil {
		return badEvent(v.last.Seq+1, "%v", err)
	}
	if redis != nil {
		v.report.Redis, err = v.compareRedis(ctx, *redis)
	}
	return err
}
