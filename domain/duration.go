package domain

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"time"
)

// Duration is a span in milliseconds.
type Duration int64

const (
	longestDuration = Duration(math.MaxInt64 / time.Millisecond)
	wholeDay        = 24 * time.Hour
)

// DurationOf drops d's fraction of a millisecond.
func DurationOf(d time.Duration) Duration { return Duration(d.Milliseconds()) }

// Std returns d as the standard library's type, which stops at about 292 years: the
// span to a far deadline must not wrap round to a negative one.
func (d Duration) Std() time.Duration {
	return time.Duration(min(max(d, -longestDuration), longestDuration)) * time.Millisecond
}

func (d Duration) String() string { return d.Std().String() }

// MarshalText writes a form such as "15m0s".
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText reads what [ParseDuration] does.
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := ParseDuration(string(text))
	if err == nil {
		*d = DurationOf(parsed)
	}
	return err
}

var (
	bareNumber  = regexp.MustCompile(`^[0-9]{1,20}(\.[0-9]{1,20})?$`)
	leadingDays = regexp.MustCompile(`^([0-9]{1,20})d([0-9].{0,64})?$`)
)

// ParseDuration reads Go's duration syntax, after an optional count of whole days:
// 1500ms, 15m, 7d, 1d12h.
func ParseDuration(text string) (time.Duration, error) {
	if d, err := time.ParseDuration(text); err == nil {
		return d, nil
	}
	if bareNumber.MatchString(text) {
		return 0, fmt.Errorf("%[1]s needs a unit: write %[1]ss for seconds, %[1]sm for minutes or %[1]sh for hours", text)
	}
	match := leadingDays.FindStringSubmatch(text)
	if match == nil {
		return 0, notADuration(text)
	}
	rest, err := time.ParseDuration("0s" + match[2])
	if err != nil {
		return 0, notADuration(text)
	}
	days, err := strconv.ParseInt(match[1], 10, 64)
	if err != nil || days > int64((math.MaxInt64-rest)/wholeDay) {
		return 0, fmt.Errorf("%s is too long", text)
	}
	return time.Duration(days)*wholeDay + rest, nil
}

func notADuration(text string) error {
	return fmt.Errorf("%.64q is not a duration such as 1500ms, 30s, 15m, 24h or 7d", text)
}
