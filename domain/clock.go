package domain

// AcceptClock is an operator's word that the store's clock is right after a jump.
// Its event is the only one that may be dated before the one that it follows.
type AcceptClock struct{}

// ClockAccepted says that an operator accepted the clock.
type ClockAccepted struct{}

// Clock says when the clock was last accepted.
type Clock struct {
	AcceptedAt Time   `json:"accepted_at"`
	Seq        uint64 `json:"seq"`
}

func (k *Clock) fields(c *codec) {
	number(c, &k.AcceptedAt)
	number(c, &k.Seq)
}

// ClockKey names the shop's *Clock.
func ClockKey() Key { return Key{Kind: kindClock} }

// Check implements Command.
func (*AcceptClock) Check() *Refusal { return nil }

func (*AcceptClock) decide(t *tx) (outcome, *Refusal) {
	t.need(ClockKey())
	t.emit(nil, &ClockAccepted{})
	return outcome{key: ClockKey()}, nil
}

func (*ClockAccepted) apply(t *tx, e *Event) { t.put(ClockKey(), &Clock{AcceptedAt: e.At, Seq: e.Seq}) }
