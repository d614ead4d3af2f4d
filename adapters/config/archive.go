package config

import "path/filepath"

// Archive says where events older than the retention go.
type Archive struct {
	// Dir is as written. Config.ArchiveDir applies the default.
	Dir string `yaml:"dir"`
}

// ArchiveDir returns the archive's folder, or "" if there is none. An outside
// Redis gets no default, because every daemon on it must share the folder.
func (c Config) ArchiveDir() string {
	if c.Archive.Dir == "" && c.Redis.Private() {
		return filepath.Join(c.Data, "archive")
	}
	return c.Archive.Dir
}
