package config_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"orderd/adapters/config"
)

// FuzzFile holds that any file gives an error or settings that are valid.
func FuzzFile(f *testing.F) {
	f.Add("retention: 7d12h\nredis: {max_memory: 1.5GB, url: 'redis://a:b@c/0'}\nexpiry.notifications: off\n")
	f.Add("shops: &s [a]\nhttp:\n  tokens:\n  - {name: a, token: b, role: read, shops: *s}\nwatch: [{url: 'redis://a', pattern: '*'}]\n")
	path := filepath.Join(f.TempDir(), "config.yaml")
	f.Fuzz(func(t *testing.T, content string) {
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
		cfg, err := config.Load(config.Sources{File: path})
		if err == nil {
			require.NoError(t, cfg.Validate())
			require.GreaterOrEqual(t, cfg.Retention.Nanoseconds(), int64(0))
		}
	})
}
