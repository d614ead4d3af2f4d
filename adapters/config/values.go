package config

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

const day = 24 * time.Hour

// Bytes is a size, written like 512MB or 2GiB.
type Bytes int64

var (
	bareNumber  = regexp.MustCompile(`^[0-9]+(\.[0-9]+)?$`)
	leadingDays = regexp.MustCompile(`^([0-9]+)d([0-9].*)?$`)
)

// ParseDuration reads Go's duration syntax, after an optional count of whole
// days: 1500ms, 15m, 7d, 1d12h. It refuses a negative duration.
func ParseDuration(text string) (time.Duration, error) {
	if text != "0" && bareNumber.MatchString(text) {
		return 0, fmt.Errorf("%[1]s needs a unit: write %[1]ss for seconds, %[1]sm for minutes or %[1]sh for hours", text)
	}
	days, rest := "0", text
	if match := leadingDays.FindStringSubmatch(text); match != nil {
		days, rest = match[1], "0s"+match[2]
	}
	d, err := time.ParseDuration(rest)
	if err != nil || d < 0 {
		return 0, fmt.Errorf("must be a duration such as 1500ms, 30s, 15m, 24h or 7d, not %q", text)
	}
	n, err := strconv.ParseInt(days, 10, 64)
	if err != nil || n > int64((math.MaxInt64-d)/day) {
		return 0, fmt.Errorf("%s is too long", text)
	}
	return time.Duration(n)*day + d, nil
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
