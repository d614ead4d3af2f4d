package domain

import "cmp"

// Life says how long a hold or a coupon lasts: for TTL, or until ExpiresAt.
type Life struct {
	TTL       *Duration `json:"ttl,omitzero"`
	ExpiresAt *Time     `json:"expires_at,omitzero"`
}

func (l Life) check() *Refusal {
	if l.TTL != nil && l.ExpiresAt != nil {
		return invalid("give ttl or expires_at, not both")
	}
	return cmp.Or(checkDuration("ttl", l.TTL, 1), checkTime("expires_at", l.ExpiresAt))
}

func (l Life) checkRequired() *Refusal {
	if l.TTL == nil && l.ExpiresAt == nil {
		return invalid("ttl or expires_at is required")
	}
	return l.check()
}

// end returns when a life that starts now is over.
func (l Life) end(now Time, defaultTTL Duration) (Time, *Refusal) {
	end := valueOr(l.ExpiresAt, now.Add(valueOr(l.TTL, defaultTTL)))
	if end <= now {
		return 0, invalid("expires_at %s is in the past; it is now %s", end, now)
	}
	return end, nil
}
