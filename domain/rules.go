package domain

import "cmp"

// Rules say who may buy a SKU, and when. A zero field sets no limit.
type Rules struct {
	PerCustomer int64  `json:"per_customer,omitempty"`
	CapGroup    string `json:"cap_group,omitempty"`
	StartsAt    Time   `json:"starts_at,omitempty"`
	EndsAt      Time   `json:"ends_at,omitempty"`
	// Pool marks the SKU as a campaign's pool of coupons, which cannot be ordered.
	Pool bool `json:"pool,omitempty"`
}

func (r *Rules) fields(c *codec) {
	number(c, &r.PerCustomer)
	text(c, &r.CapGroup)
	number(c, &r.StartsAt)
	number(c, &r.EndsAt)
	flag(c, &r.Pool)
}

// SetRules replaces a SKU's rules, and creates the SKU if it is new.
type SetRules struct {
	SKU         string `json:"sku"`
	PerCustomer *int64 `json:"per_customer,omitzero"`
	CapGroup    string `json:"cap_group,omitzero"`
	StartsAt    *Time  `json:"starts_at,omitzero"`
	EndsAt      *Time  `json:"ends_at,omitzero"`
	// Pool stays as it is when left out.
	Pool *bool `json:"pool,omitzero"`
}

// RulesSet carries a SKU's whole new rules.
type RulesSet struct {
	SKU string `json:"sku"`
	Rules
}

// Check implements Command.
func (c *SetRules) Check() *Refusal {
	if c.StartsAt != nil && c.EndsAt != nil && *c.EndsAt <= *c.StartsAt {
		return invalid("ends_at %s is not after starts_at %s", *c.EndsAt, *c.StartsAt)
	}
	return cmp.Or(
		CheckName("sku", c.SKU),
		checkRange("per_customer", c.PerCustomer, 1, MaxQty),
		checkOptionalName("cap_group", c.CapGroup),
		checkTime("starts_at", c.StartsAt),
		checkTime("ends_at", c.EndsAt),
	)
}

func (c *SetRules) decide(t *tx) (outcome, *Refusal) {
	out := outcome{key: StockKey(c.SKU)}
	known := t.stock(c.SKU) != nil
	s := t.copyStock(c.SKU)
	rules := Rules{
		PerCustomer: valueOr(c.PerCustomer, 0), CapGroup: c.CapGroup,
		StartsAt: valueOr(c.StartsAt, 0), EndsAt: valueOr(c.EndsAt, 0), Pool: valueOr(c.Pool, s.Pool),
	}
	switch {
	case known && rules == s.Rules:
		return out, nil
	// The way back stays open, or one coupon with a product as its campaign would end its sale for good.
	case rules.Pool && !s.Pool && s.inUse():
		return out, Refuse(CodeWrongStatus, "SKU %q has held or sold units, or waiting orders, so it cannot become a pool", c.SKU)
	case c.CapGroup != "" && c.CapGroup != s.CapGroup && len(t.copyCapGroup(c.CapGroup).members) >= MaxCapGroup:
		return out, Refuse(CodeLimitReached, "cap_group %q already has %d SKUs, which is the limit", c.CapGroup, MaxCapGroup)
	}
	t.emit(nil, &RulesSet{SKU: c.SKU, Rules: rules})
	return out, nil
}

func (d *RulesSet) apply(t *tx, _ *Event) {
	s := t.copyStock(d.SKU)
	t.regroup(d.SKU, s.Rules, d.Rules)
	s.Rules = d.Rules
	t.putStock(s)
}

func (s *Stock) inUse() bool { return s.Reserved+s.Sold+s.Waiting > 0 }

// checkWindow refuses a sale outside the SKU's window, which includes its start
// and not its end.
func (s *Stock) checkWindow(now Time) *Refusal {
	switch {
	case now < s.StartsAt:
		return Refuse(CodeSaleClosed, "the sale of %q starts at %s", s.SKU, s.StartsAt)
	case s.EndsAt != 0 && now >= s.EndsAt:
		return Refuse(CodeSaleClosed, "the sale of %q ended at %s", s.SKU, s.EndsAt)
	}
	return nil
}

func (s *Stock) checkOrderable() *Refusal {
	if s.Pool {
		return Refuse(CodeSaleClosed, "%q is a campaign's pool of coupons and cannot be ordered while its rule pool is true", s.SKU)
	}
	return nil
}
