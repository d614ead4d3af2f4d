package audit

import (
	"context"
	"errors"
	"os"

	"orderd/domain"
	"orderd/projections"
)

// viewsCheck compares the views with a replay. At its first failure it stops, and lets
// the replay go on without it.
type viewsCheck struct {
	folder string
	check  *projections.Check // nil if the file could not be opened
	err    error
	// matched is the checkpoint at which all rows were found equal.
	matched *domain.Position
}

func openViews(ctx context.Context, path string) (*viewsCheck, error) {
	folder, err := os.MkdirTemp("", "orderd-audit-")
	if err != nil {
		return nil, err
	}
	v := &viewsCheck{folder: folder}
	v.check, v.err = projections.OpenCheck(ctx, path, folder)
	return v, nil
}

// follow takes the replay as far as the views have come, and pins them there. Its error
// is the replay's.
func (v *viewsCheck) follow(ctx context.Context, r *replay) error {
	if err := v.catchUp(ctx, r); err != nil || v.err != nil {
		return err
	}
	v.err = v.check.Pin(ctx)
	return v.catchUp(ctx, r)
}

// catchUp feeds the check while the replay runs on another goroutine.
func (v *viewsCheck) catchUp(ctx context.Context, r *replay) error {
	if v.err != nil {
		return nil
	}
	checkpoint := Anchor{Position: v.check.Checkpoint, Name: "the views' checkpoint"}
	err := pipe(ctx,
		func(ctx context.Context, send func([]step) error) error { return r.reach(ctx, checkpoint, send) },
		func(steps []step) error {
			for i := 0; i < len(steps) && v.err == nil; i++ {
				v.err = v.check.Add(steps[i].entry, steps[i].event)
			}
			return nil
		})
	// After a fault too: the views' copy shows where a rewritten chain first differs.
	if v.err == nil {
		v.err = v.check.Flush()
	}
	return err
}

// compare needs the replay no longer.
func (v *viewsCheck) compare(ctx context.Context) {
	if v.err != nil {
		return
	}
	if v.err = v.check.Compare(ctx); v.err == nil {
		v.matched = &v.check.Checkpoint
	}
}

// verdict returns a *Fault if the views are to blame for the check's failure.
func (v *viewsCheck) verdict() error {
	switch {
	case v.err == nil, errors.Is(v.err, projections.ErrScratch):
		return v.err
	case errors.Is(v.err, os.ErrNotExist), errors.Is(v.err, projections.ErrOutdatedViews):
		return nil
	}
	return &Fault{Part: InViews, Detail: v.err.Error()}
}

func (v *viewsCheck) close() (err error) {
	if v.check != nil {
		err = v.check.Close()
	}
	return errors.Join(err, os.RemoveAll(v.folder))
}
