package config

import (
	"errors"
	"time"
)

// Limits bounds the work that may wait for a shop's writer.
type Limits struct {
	Queue         int           `yaml:"queue"`
	CommitTimeout time.Duration `yaml:"commit_timeout"`
}

// leastQueue lets the largest batch of commands fit in an empty queue.
const leastQueue = 1000

func (l Limits) validate() error {
	return errors.Join(
		atLeast("limits.queue", l.Queue, leastQueue),
		positive("limits.commit_timeout", l.CommitTimeout),
	)
}
