package domaintest

import (
	"testing"

	"github.com/stretchr/testify/require"

	"orderd/domain"
)

// Rechain numbers and seals events afresh, as a faulty writer or a forger would.
func Rechain(t testing.TB, events []domain.Event) (entries []domain.Entry) {
	t.Helper()
	var previous domain.Hash
	for i, e := range events {
		e.Seq = uint64(i + 1)
		entry, err := domain.Seal(previous, &e)
		require.NoError(t, err)
		entries, previous = append(entries, entry.Stored()), entry.Hash
	}
	return entries
}
