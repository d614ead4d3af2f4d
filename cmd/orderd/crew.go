package main

import (
	"context"
	"sync"
)

// crew is a set of goroutines that start and stop together. The daemon has several,
// so that it can stop them in order.
type crew struct {
	tasks   []func(context.Context)
	cancel  context.CancelFunc
	running sync.WaitGroup
}

// add adds a task, which must return soon after its context ends.
func (c *crew) add(task func(context.Context)) { c.tasks = append(c.tasks, task) }

func (c *crew) start() {
	var ctx context.Context
	ctx, c.cancel = context.WithCancel(context.Background())
	for _, task := range c.tasks {
		c.running.Go(func() { task(ctx) })
	}
}

func (c *crew) stop() {
	c.cancel()
	c.running.Wait()
}
