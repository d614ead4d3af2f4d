package domain_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"orderd/domain"
)

// store holds records in their stored form, as Redis does.
type store map[string]string

func storeOf(s *domain.State) store {
	records := store{}
	records.save(s)
	return records
}

func (records store) save(s *domain.State) {
	for change := range s.Changes() {
		if change.New == nil {
			delete(records, change.Key.String())
		} else {
			records[change.Key.String()] = domain.EncodeRecord(change.New)
		}
	}
}

func (records store) load(t testing.TB, s *domain.State, keys []domain.Key) {
	for _, key := range keys {
		var r domain.Record
		if stored, exists := records[key.String()]; exists {
			var err error
			if r, err = domain.DecodeRecord(key, stored); err != nil {
				require.NoError(t, err)
			}
		}
		s.Load(key, r)
	}
}

// decide decides on s, loading what it lacks, and counts the loads.
func (records store) decide(t testing.TB, s *domain.State, in domain.Input) (d domain.Decision, rounds int) {
	for ; ; rounds++ {
		d, err := domain.Decide(s, in)
		require.NoError(t, err)
		if len(d.Missing) == 0 {
			return d, rounds
		}
		require.Equal(t, domain.Decision{Missing: d.Missing}, d)
		records.load(t, s, d.Missing)
	}
}

// replay opens entries and folds them with apply into a new store, starting on an
// empty State after every page of so many events.
func replay(t testing.TB, entries []domain.Entry, page int, apply func(*domain.State, *domain.Event) ([]domain.Key, error)) (store, error) {
	records, s, head := store{}, domain.NewState(0), domain.Position{}
	for i, entry := range entries {
		e, err := head.Open(entry.Payload, entry.Hash)
		if err != nil {
			return nil, err
		}
		for s.Seq < e.Seq {
			missing, err := apply(s, e)
			if err != nil {
				return nil, err
			}
			records.load(t, s, missing)
		}
		if head = entry.Position; (i+1)%page == 0 {
			records.save(s)
			s = domain.NewState(s.Seq)
		}
	}
	records.save(s)
	return records, nil
}

func audit(t testing.TB, entries []domain.Entry, page int) (*domain.Auditor, error) {
	auditor := &domain.Auditor{}
	if _, err := replay(t, entries, page, auditor.Apply); err != nil {
		return nil, err
	}
	return auditor, auditor.Finish()
}
