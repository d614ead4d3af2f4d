package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"orderd/adapters/config"
)

// folderMode lets the owner's group read the views, and nobody else.
const folderMode = 0o750

// shopFolder is where a shop's files are.
type shopFolder string

func folderOf(cfg config.Config, shop string) shopFolder {
	if shop == config.DefaultShop {
		return shopFolder(cfg.Data)
	}
	return shopFolder(filepath.Join(cfg.Data, "shops", shop))
}

func (f shopFolder) create() error { return os.MkdirAll(string(f), folderMode) }

func (f shopFolder) views() string { return filepath.Join(string(f), "orders.db") }

// mark is the file with the highest head that the daemon has seen.
func (f shopFolder) mark() string { return filepath.Join(string(f), "head") }

// lockData creates the data folder and takes it for one daemon, or for a tool that
// needs the daemon stopped.
func lockData(cfg config.Config) (*flock.Flock, error) {
	if err := shopFolder(cfg.Data).create(); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(cfg.Data, "orderd.lock"))
	locked, err := lock.TryLock()
	if err == nil && !locked {
		err = fmt.Errorf("another orderd is running on the data folder %s; stop it, or choose another folder with --data", cfg.Data)
	}
	return lock, err
}
