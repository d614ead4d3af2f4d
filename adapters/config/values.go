package config

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"orderd/domain"
)

// Bytes is a size, written like 512MB or 2GiB.
type Bytes int64

func parseDuration(text string) (time.Duration, error) {
	d, err := domain.ParseDuration(text)
	if d < 0 {
		return 0, fmt.Errorf("must not be negative, as %s is", text)
	}
	return d, err
}

func parseBytes(text string) (Bytes, error) {
	size, err := humanize.ParseBytes(text)
	// humanize drops commas, which would read 1,5GB as 15GB.
	if err != nil || size > math.MaxInt64 || strings.Contains(text, ",") {
		return 0, fmt.Errorf("must be a size such as 512MB or 1.5GB, not %q", text)
	}
	return Bytes(size), nil
}

func parseBool(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true", "yes", "on", "1":
		return true, nil
	case "false", "no", "off", "0":
		return false, nil
	}
	return false, fmt.Errorf("must be true or false, not %q", text)
}

func parseInt(text string) (int, error) {
	n, err := strconv.Atoi(strings.ReplaceAll(text, "_", ""))
	if err != nil {
		return 0, fmt.Errorf("must be a whole number in plain digits, not %q", text)
	}
	return n, nil
}
