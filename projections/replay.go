package projections

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"orderd/domain"
)

// Until bounds a replay. Both limits are inclusive, and nil sets none.
type Until struct {
	Seq  *uint64
	Time *domain.Time
}

func (u Until) excludes(e *domain.Event) bool {
	return u.Seq != nil && e.Seq > *u.Seq || u.Time != nil && e.At > *u.Time
}

// Replayed says how far a replay went.
type Replayed struct {
	domain.Position
	// InsideCommand says that the limit, or the history's end, lay inside a
	// command, so the replay stopped before that command.
	InsideCommand bool `json:"inside_command"`
}

var errLimitReached = errors.New("the replay has reached its limit")

// Replay builds a new database at path from a feed that ends. It refuses a path
// that exists, and puts nothing there unless it succeeds.
func Replay(ctx context.Context, path string, feed Feed, until Until, progress Progress) (_ Replayed, err error) {
	// SQLite would apply a journal left by another database of that name.
	for _, name := range []string{path, path + "-wal", path + "-journal"} {
		if _, err := os.Lstat(name); err == nil {
			return Replayed{}, &fs.PathError{Op: "replay into", Path: name, Err: fs.ErrExist}
		}
	}
	folder, err := os.MkdirTemp(filepath.Dir(path), ".replay-")
	if err != nil {
		return Replayed{}, fmt.Errorf("replay into %s: %w", path, errors.Unwrap(err))
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	d, err := newDraft(ctx, folder, progress)
	if err != nil {
		return Replayed{}, err
	}
	result, err := d.replay(ctx, feed, until)
	if err := errors.Join(err, d.writer.close()); err != nil {
		return Replayed{}, err
	}
	return result, publish(d.path, path)
}

func (d *draft) replay(ctx context.Context, feed Feed, until Until) (Replayed, error) {
	var inside bool
	d.admit = func(command []verified) error {
		if until.excludes(command[len(command)-1].Event) {
			inside = !until.excludes(command[0].Event)
			return errLimitReached
		}
		return nil
	}
	err := d.run(ctx, feed.route)
	// Damage past the limit does not matter: that is how to see the views before it.
	reached := errors.Is(err, errLimitReached) || errors.Is(err, ErrBrokenHistory) && until.Seq != nil && d.at.Seq >= *until.Seq
	if err != nil && !reached {
		return Replayed{}, err
	}
	inside = inside || len(d.command) > 0 && !until.excludes(d.command[0].Event)
	return Replayed{Position: d.writer.at, InsideCommand: inside}, d.index(ctx)
}

// publish gives a finished file its name. Unlike a rename, a link replaces nothing.
func publish(finished, path string) error {
	file, err := os.Open(finished)
	if err != nil {
		return err
	}
	if err := errors.Join(file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Link(finished, path)
}
