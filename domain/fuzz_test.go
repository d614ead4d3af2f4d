package domain_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"orderd/domain"
)

// Whatever decodes must also be safe to audit and apply, in its place in a history.
func FuzzDecodeEvent(f *testing.F) {
	s := pinnedShop(f)
	for _, entry := range s.Entries {
		f.Add(entry.Payload)
	}
	f.Fuzz(func(t *testing.T, payload []byte) {
		e, err := domain.DecodeEvent(payload)
		if err != nil {
			return
		}
		require.Equal(t, e.Type, domain.TypeOf(e.Data))
		if e.Seq == 0 || e.Seq > s.Head.Seq {
			return
		}
		for _, apply := range []func(*domain.State, *domain.Event) ([]domain.Key, error){domain.Apply, new(domain.Auditor).Apply} {
			state := domain.NewWholeState()
			for i := range e.Seq - 1 {
				_, err := apply(state, &s.Events[i])
				require.NoError(t, err)
			}
			_, err := apply(state, e)
			require.Equal(t, err == nil, state.Seq == e.Seq)
		}
	})
}

func FuzzDecodeRecord(f *testing.F) {
	for key, stored := range storeOf(pinnedShop(f).State) {
		f.Add(key[0], stored)
	}
	f.Fuzz(func(t *testing.T, kind byte, stored string) {
		key := domain.Key{Kind: domain.Kind(kind), ID: "a"}
		record, err := domain.DecodeRecord(key, stored)
		if err != nil {
			return
		}
		// Only text that ends in NUL may fail here, and no command lets that in.
		if again, err := domain.DecodeRecord(key, domain.EncodeRecord(record)); err == nil {
			require.Equal(t, record, again)
		}
	})
}

func FuzzParseKey(f *testing.F) {
	for _, stored := range []string{"", "k", "oa:b", "pphone\x1fann", "oa\x1f", "\xffa"} {
		f.Add(stored)
	}
	f.Fuzz(func(t *testing.T, stored string) {
		if key, err := domain.ParseKey(stored); err == nil {
			require.Equal(t, stored, key.String())
		}
	})
}

func FuzzParsePosition(f *testing.F) {
	for _, text := range []string{"", "7", "-1:00", domain.Position{Seq: 7, Hash: domain.Hash{0xab}}.String()} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if position, err := domain.ParsePosition(text); err == nil {
			again, err := domain.ParsePosition(position.String())
			require.NoError(t, err)
			require.Equal(t, position, again)
		}
	})
}

// Metadata that is accepted comes back from the stored event byte for byte.
func FuzzMetadata(f *testing.F) {
	for _, text := range []string{`{}`, ` { "a" : [1.50, 1e999, -0, null] } `, `{"\u0000\ud83d\ude00":"<\/b>\\"}`, "{\"\u2028\":\"\x7f\"}", `{"a":"\ud800"}`, `null`} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		s := given(t)
		if s.when(&domain.Place{ID: "a", Metadata: domain.Metadata(text)}).Refusal != nil {
			return
		}
		require.Equal(t, s.order("a").Metadata, data[*domain.OrderPlaced](historyOf(t, s.Entries), 1).Metadata)
		s.when(&domain.Place{ID: "a", Metadata: domain.Metadata(text)}).then(nothing)
	})
}
