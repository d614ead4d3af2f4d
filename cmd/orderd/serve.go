package main

import (
	"github.com/spf13/cobra"

	"orderd/adapters/config"
)

func init() { register(newServe) }

func newServe(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the daemon",
		Long: `Run the daemon until SIGTERM or Ctrl-C. It starts a private Redis in the data
folder, unless --redis names an outside one.`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cfg, err := a.loadConfig(cmd)
			if err != nil {
				return err
			}
			if a.json {
				cfg.Log.Format = "json"
			}
			d, err := openDaemon(cmd.Context(), cfg, a.logger(cfg))
			if err != nil {
				return err
			}
			return d.run(cmd.Context())
		},
	}
	addStoreFlags(cmd)
	cmd.Flags().String("listen", config.Default().HTTP.Listen, "serve the API at `HOST:PORT`")
	return cmd
}
