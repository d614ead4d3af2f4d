package projections

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"orderd/domain"
)

// ErrBrokenHistory marks an event that is missing, unreadable, or off the hash chain.
var ErrBrokenHistory = errors.New("the history is broken")

// pipeline folds events on one goroutine while it writes pages on another.
type pipeline struct {
	writer *writer
	// admit, if set, sees each whole command before it is folded, and can end the run.
	admit func(command []verified) error
	// committed, if set, is told each new checkpoint.
	committed func(domain.Position)

	at      domain.Position // of the last event accepted
	command []verified      // accepted, and not yet whole

	mu      sync.Mutex
	page    *page
	spoiled bool // a fold failed half way through the page

	begun, filled, taken chan struct{}
}

// run takes the writer from its checkpoint to the end of events. Whatever ends the
// run, the whole commands that were folded before it are written.
func (p *pipeline) run(ctx context.Context, events supply) error {
	p.at, p.command, p.page, p.spoiled = p.writer.at, nil, newPage(&page{}), false
	p.begun, p.filled, p.taken = make(chan struct{}, 1), make(chan struct{}, 1), make(chan struct{}, 1)

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	ended := make(chan struct{})
	var supplyErr error
	go func() {
		defer close(ended)
		supplyErr = events(ctx, p.at.Seq, func(entry domain.Entry) error { return p.accept(ctx, entry) })
	}()
	writeErr := p.writePages(ended)
	stop()
	<-ended
	return cmp.Or(writeErr, supplyErr)
}

func (p *pipeline) accept(ctx context.Context, entry domain.Entry) error {
	e, err := p.at.OpenEntry(entry)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrBrokenHistory, err)
	}
	p.at = domain.Position{Seq: e.Seq, Hash: entry.Hash}
	p.command = append(p.command, verified{Event: e, hash: entry.Hash, payload: entry.Payload})
	if !e.Last {
		return nil
	}
	command := p.command
	p.command = p.command[:0]
	if p.admit != nil {
		if err := p.admit(command); err != nil {
			return err
		}
	}
	full, err := p.fold(command)
	if !full {
		return err
	}
	select {
	case <-p.taken:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// fold reports whether the page is now full, and must be taken before the next fold.
func (p *pipeline) fold(command []verified) (full bool, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.page.events) == 0 {
		signal(p.begun)
	}
	if err := p.page.fold(command); err != nil {
		p.spoiled = true
		return false, err
	}
	if full = p.page.full(); full {
		signal(p.filled)
	}
	return full, nil
}

func (p *pipeline) writePages(ended <-chan struct{}) error {
	var spacing cadence
	gap := time.NewTimer(0)
	defer gap.Stop()
	for {
		select {
		case <-p.begun:
		case <-ended:
			return p.writePage()
		}
		select {
		case <-gap.C:
		case <-p.filled:
		case <-ended:
		}
		began := time.Now()
		if err := p.writePage(); err != nil {
			return err
		}
		gap.Reset(spacing.restAfter(began, time.Since(began)))
	}
}

func (p *pipeline) writePage() error {
	page := p.take()
	if page == nil {
		return nil
	}
	if err := p.writer.write(page); err != nil {
		return err
	}
	if p.committed != nil {
		p.committed(p.writer.at)
	}
	return nil
}

// take returns the page, if there is one to write, and starts the next.
func (p *pipeline) take() *page {
	p.mu.Lock()
	defer p.mu.Unlock()
	page := p.page
	if p.spoiled || len(page.events) == 0 {
		return nil
	}
	if page.full() {
		signal(p.taken)
	}
	p.page = newPage(page)
	return page
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
