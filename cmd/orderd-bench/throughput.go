package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"orderd/cmd/orderd-bench/baseline"
)

// orderdRate is the rate at which a new daemon makes w's orders visible.
func (b *bench) orderdRate(ctx context.Context, w workload) (float64, error) {
	return b.rate(fmt.Sprintf("orderd (%s)", w), func() (rate float64, err error) {
		err = b.withDaemon(ctx, "", func(d *daemon) error {
			if err := d.stock(ctx, w.skus, plenty); err != nil {
				return err
			}
			rate, err = d.sell(ctx, b.load(w, d.addr), w.lines)
			return err
		})
		return rate, err
	})
}

// rivalRate is the rate at which a baseline accepts w's orders or, for textbook, makes them visible.
func (b *bench) rivalRate(ctx context.Context, kind baseline.Kind, w workload) (float64, error) {
	return b.rate(fmt.Sprintf("%s (%s)", kind, w), func() (rate float64, err error) {
		err = b.withRival(ctx, kind, func(r *rival) error {
			if err := r.stock(ctx, w.skus, plenty); err != nil {
				return err
			}
			l := b.load(w, r.addr)
			if kind == baseline.Textbook {
				l.duration /= 3 // The load only has to leave a backlog.
			}
			t, err := l.run(ctx)
			if err != nil {
				return err
			}
			rate = t.perSecond(http.StatusCreated)
			if kind == baseline.Textbook {
				rate, err = r.drain(ctx, t.accepted(), b.duration)
			}
			return errors.Join(err, r.verify(ctx, holdings{t.accepted(), t.accepted() * w.lines}))
		})
		return rate, err
	})
}

// compare reports orderd's rate with w against a baseline's, which takes no batches.
func (b *bench) compare(ctx context.Context, name string, w workload, kind baseline.Kind, t *target) error {
	rate, err := b.orderdRate(ctx, w)
	if err != nil {
		return err
	}
	w.batch = 0
	other, err := b.rivalRate(ctx, kind, w)
	if err == nil {
		b.report.ratio(name, rate, "orders/s", string(kind), other, t)
	}
	return err
}

func (b *bench) orders(ctx context.Context) error {
	const name = "accepted and visible"
	if err := b.compare(ctx, name, b.workload, baseline.Lock, atLeast(12)); err != nil {
		return err
	}
	if err := b.compare(ctx, name, b.workload, baseline.Textbook, atLeast(10)); err != nil {
		return err
	}
	if err := b.compare(ctx, name, b.workload, baseline.Lua, atLeast(1.3)); err != nil {
		return err
	}
	ordered, random := b.workload, b.workload
	ordered.ids, random.ids = orderedIDs, randomIDs
	orderedRate, err := b.orderdRate(ctx, ordered)
	if err != nil {
		return err
	}
	randomRate, err := b.orderdRate(ctx, random)
	if err == nil {
		b.report.ratio("with random IDs", randomRate, "orders/s", "time-ordered", orderedRate, atLeast(0.6))
	}
	return err
}

func (b *bench) batch(ctx context.Context) error {
	w := b.workload
	w.batch = b.batchSize
	return b.compare(ctx, "accepted and visible, in batches", w, baseline.Lua, atLeast(2))
}

func (b *bench) shapes(ctx context.Context) error {
	w := b.workload
	w.skus = b.many
	if err := b.compare(ctx, "skewed SKUs", w, baseline.Lua, nil); err != nil {
		return err
	}
	w.lines = 20
	return b.compare(ctx, "skewed SKUs, 20 lines", w, baseline.Lua, nil)
}

// duel returns the median of a measure for lua and for orderd, each new for every run.
func (b *bench) duel(ctx context.Context, measure func(context.Context, seller) (float64, error)) (lua, orderd float64, err error) {
	lua, err = b.median(func() (value float64, err error) {
		err = b.withRival(ctx, baseline.Lua, func(r *rival) error {
			value, err = measure(ctx, r)
			return err
		})
		return value, err
	})
	if err != nil {
		return 0, 0, fmt.Errorf("lua: %w", err)
	}
	orderd, err = b.median(func() (value float64, err error) {
		err = b.withDaemon(ctx, "", func(d *daemon) error {
			value, err = measure(ctx, d)
			return err
		})
		return value, err
	})
	return lua, orderd, err
}

func (b *bench) soldOut(ctx context.Context) error {
	lua, orderd, err := b.duel(ctx, b.refusalRate)
	if err == nil {
		b.report.value("lua", lua, "replies/s", nil)
		b.report.ratio("orderd", orderd, "replies/s", "lua", lua, atLeast(2))
	}
	return err
}

// refusalRate lets a crowd race for a few units, and then times those who come too late.
func (b *bench) refusalRate(ctx context.Context, s seller) (float64, error) {
	const units = 100
	if err := s.stock(ctx, 1, units); err != nil {
		return 0, err
	}
	late := b.load(workload{ids: b.workload.ids, skus: 1, lines: 1}, s.address())
	late.expect = []int{http.StatusConflict}
	race := late
	race.duration, race.count, race.expect = 0, 4*units, []int{http.StatusCreated, http.StatusConflict}
	t, err := race.run(ctx)
	if err != nil {
		return 0, err
	}
	if t.accepted() != units {
		return 0, fmt.Errorf("%d orders were accepted for %d units", t.accepted(), units)
	}
	if t, err = late.run(ctx); err != nil {
		return 0, err
	}
	return t.perSecond(http.StatusConflict), s.verify(ctx, holdings{units, units})
}
