//go:build linux

package chaos

import (
	"context"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"
)

const (
	clientCount = 9
	// saleSize is the stock with which a sale starts, and is far less than is wanted.
	saleSize = 4
	// recentOrders is how many of a sale's latest orders the clients fight over.
	recentOrders = 6
	// mostAttempts is when a client gives a command up, with its outcome unknown.
	mostAttempts = 3
)

type shop struct {
	name string
	sale atomic.Pointer[sale]
}

// sale is a SKU, and the orders that may have been placed for it.
type sale struct {
	sku string

	mu     sync.Mutex
	orders []string
}

func (s *sale) add(order string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.orders = append(s.orders, order)
}

func (s *sale) recent() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.orders[max(0, len(s.orders)-recentOrders):]
}

// client sends one command at a time to its own daemon, and repeats to any.
type client struct {
	record  *record
	rand    *rand.Rand
	home    *daemon
	daemons []*daemon
	shop    *shop
	timeout time.Duration
}

// startClients spreads clients over the daemons and shops. Half wait for any answer.
// The others give up after a second, so their request can land after its repeat.
func (r *rig) startClients() (stop func()) {
	pause := 150 * time.Millisecond
	if isLongForm() {
		pause = 60 * time.Millisecond
	}
	ctx, end := context.WithCancel(context.Background())
	var running sync.WaitGroup
	for i := range clientCount {
		c := client{
			record: r.record, rand: rand.New(rand.NewPCG(r.rand.Uint64(), 0)), daemons: r.daemons,
			home: r.daemons[i%len(r.daemons)], shop: r.shops[i*len(r.shops)/clientCount],
			timeout: []time.Duration{time.Second, patience}[i%2],
		}
		running.Go(func() {
			for ctx.Err() == nil {
				c.act()
				time.Sleep(time.Duration(c.rand.Int64N(int64(pause))))
			}
		})
	}
	return func() {
		end()
		running.Wait()
	}
}

func (c *client) act() {
	sale := c.shop.sale.Load()
	next := command{id: c.record.newID(), shop: c.shop.name, sku: sale.sku}
	switch orders, roll := sale.recent(), c.rand.IntN(100); {
	case roll < 45 || len(orders) == 0:
		next.verb, next.order, next.qty = place, next.id, 1+c.rand.IntN(2)
		next.ttl = time.Duration(50+c.rand.IntN(500)) * time.Millisecond
		if r := c.do(next); r.succeeded() || r.unknown() {
			sale.add(next.order)
		}
	case roll < 80:
		next.verb, next.order = pick(c.rand, []verb{pay, cancel, readOrder}), pick(c.rand, orders)
		c.do(next)
	default:
		next.verb = readStock
		if r := c.do(next); r.succeeded() && r.Stock.OnHand-r.Stock.Sold < saleSize {
			next.verb, next.id, next.qty = adjust, c.record.newID(), 1+c.rand.IntN(2)
			c.do(next)
		}
	}
}

// do repeats a command whose outcome is unknown, and now and then one that was answered.
func (c *client) do(next command) reply {
	r := c.record.send(c.home, next, c.timeout)
	for n := 1; n < mostAttempts && (r.unknown() || c.rand.IntN(10) == 0); n++ {
		time.Sleep(20 * time.Millisecond)
		r = c.record.send(pick(c.rand, c.daemons), next, c.timeout)
	}
	return r
}
