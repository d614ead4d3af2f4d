package main

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"time"
)

// expectCount checks the answer to a query that counts rows in the views.
func (d *daemon) expectCount(ctx context.Context, want int, query string) error {
	var got int
	err := d.views.QueryRowContext(ctx, query).Scan(&got)
	if err == nil && got != want {
		err = fmt.Errorf("%s gives %d, not %d", query, got, want)
	}
	return err
}

func (b *bench) coupons(ctx context.Context) error {
	w := workload{ids: b.workload.ids, skus: 1, lines: 1}
	plain, err := b.orderdRate(ctx, w)
	if err != nil {
		return err
	}
	// Each order needs a coupon issued beforehand, so the load is as many orders as a plain run took.
	count := int(plain*b.duration.Seconds()) + 1
	rate, err := b.median(func() (rate float64, err error) {
		err = b.withDaemon(ctx, "", func(d *daemon) error {
			rate, err = b.sellWithCoupons(ctx, d, w, count)
			return err
		})
		return rate, err
	})
	if err == nil {
		b.report.ratio("with a cap and a coupon", rate, "orders/s", "plain", plain, atLeast(0.7))
	}
	return err
}

func (b *bench) sellWithCoupons(ctx context.Context, d *daemon, w workload, count int) (float64, error) {
	if err := d.stock(ctx, 1, plenty); err != nil {
		return 0, err
	}
	if err := call(ctx, http.MethodPut, d.addr, "/v1/stock/"+skuName(0)+"/rules", `{"per_customer":1}`, nil); err != nil {
		return 0, err
	}
	_, err := bulk(d.addr, count, http.StatusCreated, func(buf []byte, n int) []byte {
		return fmt.Appendf(buf, `"type":"issue_coupon","id":"coupon-%d","amount":500,%s`, n, longLife)
	}).run(ctx)
	if err != nil {
		return 0, err
	}
	l, order := b.load(w, d.addr), w.orders()
	l.duration, l.count = 0, count
	l.command = func(buf []byte, n int) []byte { return fmt.Appendf(order(buf, n), `,"coupon":"coupon-%d"`, n) }
	rate, err := d.sell(ctx, l, w.lines)
	if err != nil {
		return 0, err
	}
	return rate, d.expectCount(ctx, count, `SELECT count(*) FROM coupons WHERE status = 'held'`)
}

func (b *bench) importStock(ctx context.Context) error {
	return b.withDaemon(ctx, "", func(d *daemon) error {
		file, rows := filepath.Join(d.dir, "stock.csv"), []byte("sku,on_hand\n")
		for i := range b.many {
			rows = fmt.Appendf(rows, "%s,7\n", skuName(i))
		}
		if err := os.WriteFile(file, rows, 0o600); err != nil {
			return err
		}
		start := time.Now()
		_, peakMB, err := b.runCLI(ctx, d, "stock", "import", file, "--server", "http://"+d.addr)
		if err != nil {
			return err
		}
		if _, err := d.settle(ctx); err != nil {
			return err
		}
		b.report.value(fmt.Sprintf("%d rows imported and visible", b.many), time.Since(start).Seconds(), "s", atMost(10))
		b.report.value("peak memory of the command", peakMB, "MB", nil)
		return d.expectCount(ctx, b.many, `SELECT count(*) FROM stock WHERE on_hand = 7`)
	})
}

func (b *bench) waiters(ctx context.Context) error {
	const sku = "awaited"
	return b.withDaemon(ctx, "", func(d *daemon) error {
		if err := d.setStock(ctx, sku, 0); err != nil {
			return err
		}
		_, err := bulk(d.addr, b.many, http.StatusAccepted, ordersFor(sku, func(buf []byte, _ int) []byte {
			return append(buf, `"wait":"1h"`...)
		})).run(ctx)
		if err != nil {
			return err
		}
		if err := d.stock(ctx, b.workload.skus, plenty); err != nil {
			return err
		}
		others := b.load(b.workload, d.addr)
		others.connections = 1
		var took time.Duration
		t, err := others.during(ctx, func(ctx context.Context) error {
			start := time.Now()
			defer func() { took = time.Since(start) }()
			if err := d.setStock(ctx, sku, b.many); err != nil {
				return err
			}
			return d.awaitReserved(ctx, sku, b.many)
		})
		if err != nil {
			return err
		}
		b.report.value(fmt.Sprintf("%d waiters served", b.many), took.Seconds(), "s", nil)
		b.report.value("another client's orders meanwhile, median", t.latencies.millis(0.5), "ms", nil)
		b.report.value("another client's orders meanwhile, worst", t.latencies.millis(1), "ms", nil)
		return d.verify(ctx, holdings{b.many + t.accepted(), b.many + t.accepted()*b.workload.lines})
	})
}
