package redisstore

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Durability is the operator's word on how Redis keeps acknowledged writes.
type Durability string

// The values of redis.durability.
const (
	// DurabilityAuto finds out from the server.
	DurabilityAuto Durability = "auto"
	// DurabilityFsync vouches for appendfsync always on a server that forbids CONFIG.
	DurabilityFsync Durability = "fsync"
	// DurabilityNone accepts the loss of acknowledged writes.
	DurabilityNone Durability = "none"
)

// recheckEvery bounds how long a changed setting goes unnoticed.
const recheckEvery = time.Second

// waits is what a write must wait for, beyond its reply, to be durable.
type waits struct {
	replicas int
	aof      bool
}

// fitness remembers the latest check of the server's settings.
type fitness struct {
	asked Durability

	mu      sync.Mutex
	checked time.Time
	dials   uint64
	waits   waits
}

// Check returns an UnfitError, naming the setting to change, if the server could
// lose what it acknowledges.
func (c *Conn) Check(ctx context.Context) error {
	_, err := c.currentWaits(ctx)
	return err
}

func (c *Conn) currentWaits(ctx context.Context) (waits, error) {
	f := &c.fitness
	f.mu.Lock()
	defer f.mu.Unlock()
	dials := c.dials.Load()
	if dials != f.dials || time.Since(f.checked) > recheckEvery {
		found, err := c.examine(ctx)
		if err != nil {
			return waits{}, err
		}
		f.waits, f.dials, f.checked = found, dials, time.Now()
	}
	return f.waits, nil
}

func (c *Conn) examine(ctx context.Context) (waits, error) {
	info := c.Client.InfoMap(ctx)
	if err := info.Err(); err != nil {
		return waits{}, err
	}
	version := info.Item("Server", "redis_version")
	if !atLeast(version, 7, 0) {
		return waits{}, Unfit(fmt.Errorf("the server is Redis %s; orderd needs Redis 7.0 or later, or Valkey", version))
	}
	if c.fitness.asked == DurabilityNone {
		return waits{}, nil
	}
	if policy := info.Item("Memory", "maxmemory_policy"); policy != "noeviction" {
		return waits{}, lossy("its maxmemory-policy is "+policy, "set maxmemory-policy to noeviction")
	}
	replicas, _ := strconv.Atoi(info.Item("Replication", "connected_slaves"))
	if replicas > 0 {
		return waits{replicas: replicas}, nil
	}
	if info.Item("Persistence", "aof_enabled") != "1" {
		return waits{}, lossy("appendonly is off and it has no replica", "set appendonly to yes and appendfsync to always")
	}
	return c.examineFsync(ctx, atLeast(version, 7, 2))
}

func (c *Conn) examineFsync(ctx context.Context, hasWaitAOF bool) (waits, error) {
	settings, err := c.Client.ConfigGet(ctx, "*appendfsync*").Result()
	if err != nil && !isReply(err) {
		return waits{}, err
	}
	switch fsync := settings["appendfsync"]; {
	case settings["no-appendfsync-on-rewrite"] == "yes":
		return waits{}, lossy("no-appendfsync-on-rewrite is on", "set no-appendfsync-on-rewrite to no")
	case fsync == "always", fsync == "" && c.fitness.asked == DurabilityFsync:
		return waits{}, nil
	case hasWaitAOF && fsync != "no":
		return waits{aof: true}, nil
	case fsync == "":
		return waits{}, lossy("CONFIG is forbidden, so its appendfsync cannot be read",
			"make sure that appendfsync is always, and say so with redis.durability: fsync")
	default:
		return waits{}, lossy("its appendfsync is "+fsync, "set appendfsync to always")
	}
}

func lossy(cause, fix string) error {
	return Unfit(errors.New("this Redis could lose acknowledged orders, because " + cause + ": " + fix +
		", or accept the loss with redis.durability: none"))
}

func atLeast(version string, major, minor int) bool {
	parts := append(strings.Split(version, "."), "0")
	hasMajor, _ := strconv.Atoi(parts[0])
	hasMinor, _ := strconv.Atoi(parts[1])
	return hasMajor > major || hasMajor == major && hasMinor >= minor
}
