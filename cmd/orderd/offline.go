package main

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"orderd/adapters/config"
	"orderd/adapters/redisserver"
	"orderd/adapters/redisstore"
	"orderd/adapters/stream"
)

// addOfflineFlags is for commands that work on a shop's stores themselves, whether
// or not a daemon is running.
func addOfflineFlags(cmd *cobra.Command) {
	addStoreFlags(cmd)
	cmd.PersistentFlags().String("shop", config.DefaultShop, "work on the shop `NAME`")
}

// localShop is the shop that such a command names, and where its files are.
type localShop struct {
	cfg    config.Config
	name   string
	folder shopFolder
}

func (a *app) findShop(cmd *cobra.Command) (localShop, error) {
	cfg, err := a.loadConfig(cmd)
	if err != nil {
		return localShop{}, err
	}
	name := cmd.Flag("shop").Value.String()
	// --data and --redis are enough, so a shop need not be in the settings.
	if !slices.Contains(cfg.ShopNames(), name) {
		if cfg.Shops = append(cfg.Shops, name); cfg.Validate() != nil {
			return localShop{}, usageError("--shop %q is not a shop's name; the settings list %s",
				name, strings.Join(cfg.ShopNames()[:len(cfg.ShopNames())-1], ", "))
		}
	}
	return localShop{cfg: cfg, name: name, folder: folderOf(cfg, name)}, nil
}

// offlineShop is a localShop with its Redis open.
type offlineShop struct {
	localShop
	redis   *redisLink
	store   *redisstore.Store
	history stream.LiveSource
}

// openShop connects to the shop's Redis, and starts the private one if no daemon
// is running it. The caller must close the shop.
func (a *app) openShop(cmd *cobra.Command) (*offlineShop, error) {
	local, err := a.findShop(cmd)
	if err != nil {
		return nil, err
	}
	// Reading loses nothing, whatever the server's settings.
	reading := local.cfg
	reading.Redis.Durability = config.DurabilityNone
	link, err := openRedis(cmd.Context(), reading, redisserver.Attach, nil, nil)
	if err != nil {
		return nil, err
	}
	s := &offlineShop{localShop: local, redis: link, store: link.store(local.cfg, local.name)}
	if s.history, err = historyOf(local.cfg, local.name, s.store); err != nil {
		return nil, errors.Join(err, link.Close())
	}
	return s, nil
}

func (s *offlineShop) Close() error { return s.redis.Close() }
