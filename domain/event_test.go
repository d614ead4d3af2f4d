package domain_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"orderd/domain"
)

func TestEveryEventTypeReadsBack(t *testing.T) {
	for _, data := range domain.AllEvents() {
		e := &domain.Event{Version: 1, Seq: 1, Type: domain.TypeOf(data), At: 1_800_000_000_123, By: `"type":"x"`, Data: data}
		entry, err := domain.Seal(domain.Hash{}, e)
		require.NoError(t, err)
		read, err := domain.Position{}.Open(entry.Payload, entry.Hash)
		require.NoError(t, err, "%s", entry.Payload)
		require.Equal(t, e, read)
	}
}
