package config

import (
	"errors"
	"io"
	"log/slog"
	"strings"
)

// Log says what is logged and in which form.
type Log struct {
	Level  string `yaml:"level"`
	Format string `yaml:"format"`
}

var logLevels = map[string]slog.Level{
	"debug": slog.LevelDebug,
	"info":  slog.LevelInfo,
	"warn":  slog.LevelWarn,
	"error": slog.LevelError,
}

// Logger returns a logger that writes to w with these settings.
func (l Log) Logger(w io.Writer) *slog.Logger {
	options := &slog.HandlerOptions{Level: logLevels[strings.ToLower(l.Level)]}
	if strings.EqualFold(l.Format, "json") {
		return slog.New(slog.NewJSONHandler(w, options))
	}
	return slog.New(slog.NewTextHandler(w, options))
}

func (l Log) validate() error {
	return errors.Join(
		oneOf("log.level", strings.ToLower(l.Level), "debug", "info", "warn", "error"),
		oneOf("log.format", strings.ToLower(l.Format), "text", "json"),
	)
}
