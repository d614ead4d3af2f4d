package domain_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"orderd/domain"
)

func TestDurationsAreRead(t *testing.T) {
	for text, want := range map[string]domain.Duration{
		"0": 0, "1500ms": 1500, "1h30m": 90 * minute, "-1s": -second, "7d": 168 * hour, "1d12h": 36 * hour, "106751d": 106751 * 24 * hour,
	} {
		var got domain.Duration
		require.NoError(t, got.UnmarshalText([]byte(text)), text)
		require.Equal(t, want, got, text)
	}
	for text, cause := range map[string]string{
		"900": "needs a unit", "1.5": "needs a unit", "106752d": "too long", "106751d24h": "too long", "99999999999999999999d": "too long",
		"": "not a duration", "d": "not a duration", "1.5d": "not a duration", "-1d": "not a duration", "1d-1h": "not a duration", "1d12": "not a duration",
	} {
		require.ErrorContains(t, new(domain.Duration).UnmarshalText([]byte(text)), cause, text)
	}
}
