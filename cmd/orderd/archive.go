package main

import (
	"context"
	"fmt"
	"path/filepath"

	"orderd/adapters/archive"
	"orderd/adapters/config"
)

func init() { features = append(features, wireArchive) }

// wireArchive moves old events out of Redis, and keeps other daemons from trimming
// the stream ahead of this one.
func wireArchive(ctx context.Context, d *daemon) error {
	setting, err := archiveSetting(d.cfg)
	if err != nil {
		return err
	}
	for _, s := range d.shops {
		folder := archiveOf(d.cfg, s.name)
		if folder != "" {
			if err := shopFolder(folder).create(); err != nil {
				return fmt.Errorf("archive.dir: %w", err)
			}
		}
		member := archive.NewMember(s.store, folder, func() uint64 { return s.views.Checkpoint().Seq })
		if err := member.Renew(ctx); err != nil {
			s.log.Warn("cannot announce this daemon to those that archive", "cause", err)
		}
		d.readers.add(member.Keep)
		if folder == "" || d.cfg.Retention == 0 {
			continue
		}
		archiver := &archive.Archiver{
			Member: member, Retention: d.cfg.Retention, Setting: setting, Log: s.log,
			Trusted: func() bool { return s.writer.Probe() == nil },
		}
		d.senders.add(archiver.Run)
	}
	return nil
}

// archiveSetting returns archive.dir in the form that is noted in Redis.
func archiveSetting(cfg config.Config) (string, error) {
	if cfg.Archive.Dir == "" {
		return "", nil
	}
	return filepath.Abs(cfg.Archive.Dir)
}
