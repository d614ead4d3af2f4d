package domain

import "cmp"

// IssueCoupon creates a coupon. A Campaign names a SKU that serves as a pool: its
// count limits the coupons, and its rules apply to them.
type IssueCoupon struct {
	ID       string `json:"id"`
	Customer string `json:"customer,omitzero"`
	Amount   *int64 `json:"amount"`
	Life
	Campaign string `json:"campaign,omitzero"`
}

// CouponIssued says that a coupon was created.
type CouponIssued struct {
	CouponID  string       `json:"coupon_id"`
	Status    CouponStatus `json:"status"`
	Customer  string       `json:"customer,omitempty"`
	Amount    int64        `json:"amount"`
	ExpiresAt Time         `json:"expires_at"`
	Campaign  string       `json:"campaign,omitempty"`
}

// StockDrawn says that a coupon has used up a unit of its campaign's pool. The
// unit counts as sold for good, so setting the same count again refills nothing.
type StockDrawn struct{ Movement }

// Check implements Command.
func (c *IssueCoupon) Check() *Refusal {
	return cmp.Or(
		CheckName("id", c.ID),
		checkOptionalName("customer", c.Customer),
		checkGiven("amount", c.Amount),
		checkRange("amount", c.Amount, 1, MaxAmount),
		c.checkRequired(),
		checkOptionalName("campaign", c.Campaign),
	)
}

func (c *IssueCoupon) decide(t *tx) (outcome, *Refusal) {
	out := outcome{key: CouponKey(c.ID)}
	earlier := t.currentCoupon(c.ID)
	var pool *Stock
	if c.Campaign != "" {
		pool = t.stock(c.Campaign)
		if c.Customer != "" {
			t.share(c.Campaign, c.Customer)
		}
	}
	if t.lacking() {
		return out, nil
	}
	if earlier != nil {
		return out, c.checkRepeat(earlier)
	}
	end, refusal := c.end(t.Now, 0)
	if refusal == nil && c.Campaign != "" {
		refusal = c.checkPool(t, pool)
	}
	if refusal != nil {
		return out, refusal
	}
	t.emit(nil, &CouponIssued{
		CouponID: c.ID, Status: CouponStatusAvailable, Customer: c.Customer, Amount: *c.Amount, ExpiresAt: end, Campaign: c.Campaign,
	})
	if pool != nil {
		if !pool.Pool {
			rules := pool.Rules
			rules.Pool = true
			t.emit(nil, &RulesSet{SKU: pool.SKU, Rules: rules})
		}
		t.emit(nil, &StockDrawn{t.move(drawingPool, units{pool.SKU, 1})})
	}
	out.created = true
	return out, nil
}

func (c *IssueCoupon) checkRepeat(k *Coupon) *Refusal {
	end, _ := c.end(k.IssuedAt, 0)
	if k.Customer != c.Customer || k.Amount != *c.Amount || k.Campaign != c.Campaign || k.ExpiresAt != end {
		return Refuse(CodeIDConflict, "coupon %q already exists with other content", c.ID)
	}
	return nil
}

func (c *IssueCoupon) checkPool(t *tx, pool *Stock) *Refusal {
	switch {
	case pool == nil:
		return Refuse(CodeUnknownSKU, "campaign %q is unknown; set its size as the stock of that name first", c.Campaign)
	case !pool.Pool && pool.inUse():
		return Refuse(CodeWrongStatus, "%q is a SKU with orders, so it cannot be a campaign", c.Campaign)
	}
	one := []units{{pool.SKU, 1}}
	return cmp.Or(pool.checkWindow(t.Now), t.checkCaps(c.Customer, one), t.checkFree(one))
}

func (d *CouponIssued) apply(t *tx, e *Event) {
	if t.coupon(d.CouponID) != nil {
		t.fail("coupon %q was issued before", d.CouponID)
	}
	if d.Campaign != "" {
		t.addShares(d.Customer, +1, units{d.Campaign, 1})
	}
	t.put(CouponKey(d.CouponID), &Coupon{
		ID: d.CouponID, Customer: d.Customer, Status: d.Status, Amount: d.Amount, Campaign: d.Campaign,
		IssuedAt: e.At, ExpiresAt: d.ExpiresAt, Seq: e.Seq,
	})
}
