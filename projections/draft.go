package projections

import (
	"context"
	"fmt"
	"path/filepath"

	"orderd/domain"
)

// draftPragmas suit a file that nobody else reads, and that is thrown away
// after any failure.
const draftPragmas = `
	PRAGMA journal_mode = OFF;
	PRAGMA synchronous = OFF;
	PRAGMA cache_size = -4096;`

// Progress is told the seq that a long run has reached. It may be nil.
type Progress func(seq uint64)

// draft is a new database, in a hidden folder beside the file that it is to become.
type draft struct {
	pipeline
	path string
}

// draftPageSize suits a file that is written once, in order. Live views keep
// SQLite's 4096, because each random order ID makes a commit write a whole page.
const draftPageSize = 16384

func newDraft(ctx context.Context, folder string, progress Progress) (*draft, error) {
	return newDraftWithPages(ctx, folder, draftPageSize, progress)
}

func newDraftWithPages(ctx context.Context, folder string, pageSize int, progress Progress) (*draft, error) {
	d := &draft{path: filepath.Join(folder, "draft.db")}
	if err := createEmpty(d.path); err != nil {
		return nil, err
	}
	c, err := openConn(ctx, d.path, fmt.Sprintf("PRAGMA page_size = %d;", pageSize)+draftPragmas+baseSchema())
	if err != nil {
		return nil, err
	}
	d.writer = newWriter(c)
	if progress != nil {
		d.committed = func(at domain.Position) { progress(at.Seq) }
	}
	return d, nil
}

// index makes the indexes. Sorting once is quicker than keeping them in order.
func (d *draft) index(ctx context.Context) error {
	_, err := d.writer.ExecContext(ctx, indexesSQL)
	return err
}
