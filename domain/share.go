package domain

import "slices"

// maxListedShares keeps a customer's record short, however much they buy.
const maxListedShares = 32

// shares has how many units of each SKU one customer's live orders have. It covers
// uncapped SKUs too, so that a cap set in mid-sale counts earlier orders. One record
// for them all spares a read and a write for each line of an order.
type shares struct {
	listed []units
	// apart counts the SKUs that found the list full. Each has a shareApart instead.
	apart int64
}

func (s *shares) fields(c *codec) {
	list(c, &s.listed, func(u *units, c *codec) {
		text(c, &u.sku)
		number(c, &u.qty)
	})
	number(c, &s.apart)
}

func (s *shares) index(sku string) int {
	return slices.IndexFunc(s.listed, func(u units) bool { return u.sku == sku })
}

type shareApart struct{ qty int64 }

func (s *shareApart) fields(c *codec) { number(c, &s.qty) }

func sharesKey(customer string) Key { return Key{Kind: kindShares, ID: customer} }

func shareApartKey(sku, customer string) Key {
	return Key{Kind: kindShareApart, ID: customer, Part: sku}
}

// needLines notes the records that changing customer's units of lines can touch.
func (t *tx) needLines(customer string, lines []Line) {
	if t.lacking() {
		t.missing = slices.Grow(t.missing, len(lines)+1)
	}
	for _, l := range lines {
		t.need(StockKey(l.SKU))
	}
	if customer == "" || len(lines) == 0 {
		return
	}
	if all := find[*shares](t, sharesKey(customer)); all != nil && all.apart > 0 {
		for _, l := range lines {
			t.share(l.SKU, customer)
		}
	}
}

func (t *tx) share(sku, customer string) int64 {
	all := find[*shares](t, sharesKey(customer))
	if all == nil {
		return 0
	}
	if i := all.index(sku); i >= 0 {
		return all.listed[i].qty
	}
	if all.apart > 0 {
		if s := find[*shareApart](t, shareApartKey(sku, customer)); s != nil {
			return s.qty
		}
	}
	return 0
}

// addShares counts units, each of another SKU, towards (sign +1) or off (-1) a
// customer's caps.
func (t *tx) addShares(customer string, sign int64, added ...units) {
	if customer == "" || len(added) == 0 {
		return
	}
	all := copyOf[shares](t, sharesKey(customer))
	all.listed = append(make([]units, 0, min(len(all.listed)+len(added), maxListedShares)), all.listed...)
	anyApart := all.apart > 0
	for _, u := range added {
		u.qty *= sign
		if i := all.index(u.sku); i >= 0 {
			all.listed[i].qty += u.qty
			continue
		}
		key := shareApartKey(u.sku, customer)
		var apart *shareApart
		if anyApart {
			apart = find[*shareApart](t, key)
		}
		switch {
		case apart != nil && apart.qty+u.qty == 0:
			all.apart--
			t.put(key, nil)
		case apart != nil:
			t.put(key, &shareApart{qty: apart.qty + u.qty})
		case len(all.listed) < maxListedShares:
			all.listed = append(all.listed, u)
		default:
			all.apart++
			t.put(key, &shareApart{qty: u.qty})
		}
	}
	all.listed = slices.DeleteFunc(all.listed, func(u units) bool { return u.qty == 0 })
	if len(all.listed) > 0 || all.apart > 0 {
		t.put(sharesKey(customer), all)
	} else {
		t.put(sharesKey(customer), nil)
	}
}
