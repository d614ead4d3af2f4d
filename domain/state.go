package domain

import "iter"

// State is the part of a shop's records that has been loaded, at one point of
// its history. It is not safe for concurrent use.
type State struct {
	// Seq is the number of the last event folded in.
	Seq uint64

	slots   map[Key]*slot
	changed []*slot
	whole   bool
	// spare is room for slots, taken in one allocation.
	spare []slot
	tx    tx
}

type slot struct {
	key    Key
	record Record // nil: known not to exist
	loaded Record // as it was before the first change
	draft  Record // as it is inside a transaction
	// changed and drafted say whether loaded and draft are in use.
	changed, drafted bool
}

// NewState returns a state after event seq in which nothing is loaded yet.
// Decide and Apply name the keys that they lack.
func NewState(seq uint64) *State { return &State{Seq: seq, slots: map[Key]*slot{}} }

// NewWholeState returns the state of a shop without history, kept wholly in
// memory: it never lacks a key.
func NewWholeState() *State { return &State{slots: map[Key]*slot{}, whole: true} }

// Load adds a stored record, or nil for "there is none". A key that is loaded
// already keeps its value.
func (s *State) Load(key Key, r Record) { s.load(key, r) }

func (s *State) load(key Key, r Record) *slot {
	if at := s.slots[key]; at != nil {
		return at
	}
	if len(s.spare) == 0 {
		s.spare = make([]slot, 1)
	}
	at := &s.spare[0]
	*at, s.slots[key], s.spare = slot{key: key, record: r}, at, s.spare[1:]
	return at
}

// LoadFrom loads key as it is in other, and reports false if it is not loaded there.
func (s *State) LoadFrom(other *State, key Key) bool {
	at := other.slots[key]
	if at != nil {
		s.Load(key, at.record)
	}
	return at != nil
}

// Expect makes room for n keys that are about to be loaded.
func (s *State) Expect(n int) {
	s.spare = make([]slot, n)
	if len(s.slots) == 0 {
		s.slots = make(map[Key]*slot, n)
	}
}

// Record returns the record at key, or nil if there is none or it is not loaded.
func (s *State) Record(key Key) Record {
	if at := s.slots[key]; at != nil {
		return at.record
	}
	return nil
}

// Change is a record before and after the events folded in. Either may be nil.
type Change struct {
	Key      Key
	Old, New Record
}

// Changed returns how many records events have touched.
func (s *State) Changed() int { return len(s.changed) }

// Changes yields each record that events have touched, once.
func (s *State) Changes() iter.Seq[Change] {
	return func(yield func(Change) bool) {
		for _, at := range s.changed {
			if !yield(Change{Key: at.key, Old: at.loaded, New: at.record}) {
				return
			}
		}
	}
}

// Adopt folds in the events of the latest decision made on s. It gives what
// calling Apply on each would, without doing that work twice.
func (s *State) Adopt(d Decision) {
	s.Seq += uint64(len(d.Events))
	s.write(d.writes)
}

func (s *State) write(writes []write) {
	for _, w := range writes {
		if !w.slot.changed {
			w.slot.changed, w.slot.loaded = true, w.slot.record
			s.changed = append(s.changed, w.slot)
		}
		w.slot.record = w.record
	}
}
