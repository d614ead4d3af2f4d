package domain

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Limits on what a command may carry.
const (
	MaxNameBytes   = 128
	MaxReasonBytes = 1024
	MaxLines       = 500
	MaxQty         = 1_000_000_000_000
	// MaxAmount is the largest integer that every JSON reader keeps exact.
	MaxAmount = 1<<53 - 1
)

// CheckName refuses what cannot be an ID, a SKU or a customer. Field names the
// value in the refusal.
func CheckName(field, name string) *Refusal {
	switch {
	case name == "":
		return invalid("%s is required", field)
	case len(name) > MaxNameBytes:
		return invalid("%s is %d bytes long; the limit is %d", field, len(name), MaxNameBytes)
	case !utf8.ValidString(name):
		return invalid("%s is not valid UTF-8", field)
	case strings.ContainsFunc(name, unicode.IsControl):
		return invalid("%s %q contains a control character", field, name)
	}
	return nil
}

func checkOptionalName(field, name string) *Refusal {
	if name == "" {
		return nil
	}
	return CheckName(field, name)
}

func checkReason(reason string) *Refusal {
	switch {
	case len(reason) > MaxReasonBytes:
		return invalid("reason is %d bytes long; the limit is %d", len(reason), MaxReasonBytes)
	case !utf8.ValidString(reason) || strings.ContainsRune(reason, 0):
		return invalid("reason must be UTF-8 text without NUL")
	}
	return nil
}

// checkRange passes a value that was left out.
func checkRange(field string, value *int64, least, most int64) *Refusal {
	if value != nil && (*value < least || *value > most) {
		return invalid("%s must be from %d to %d, not %d", field, least, most, *value)
	}
	return nil
}

func checkGiven[T any](field string, value *T) *Refusal {
	if value == nil {
		return invalid("%s is required", field)
	}
	return nil
}

func checkTime(field string, t *Time) *Refusal {
	if t != nil && (*t <= 0 || *t >= latestTime) {
		return invalid("%s must be after 1970-01-01T00:00:00Z and before the year 9000", field)
	}
	return nil
}

func checkDuration(field string, d *Duration, least Duration) *Refusal {
	switch {
	case d == nil:
	case *d < least:
		return invalid("%s must be at least %s, not %s", field, least, *d)
	case *d > longestDuration:
		return invalid("%s must be at most %s", field, longestDuration)
	}
	return nil
}

// checkCurrency also puts the code in upper case: payment providers differ.
func checkCurrency(currency *string) *Refusal {
	const longest = 12
	foreign := func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	if len(*currency) > longest || strings.ContainsFunc(*currency, foreign) {
		return invalid("currency %.32q is not a code of up to %d letters and digits, such as EUR", *currency, longest)
	}
	*currency = strings.ToUpper(*currency)
	return nil
}

// valueOr returns what p points to, or fallback when the field was left out.
func valueOr[T any](p *T, fallback T) T {
	if p == nil {
		return fallback
	}
	return *p
}
