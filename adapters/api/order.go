package api

import (
	"bytes"
	"encoding"

	"orderd/domain"
)

// quickOrder reads an order without reflection, since a rush is made of orders. Typed
// says that it must name its type, as in a batch.
//
// It refuses nothing. For whatever is wrong or unusual it returns nil, which leaves
// the order to decodeStrictly, and FuzzQuickOrder holds it to that one's results.
func quickOrder(object []byte, typed bool) *domain.Place {
	s, order, hasType := scanner{rest: object}, new(domain.Place), false
	var seen fieldSet
	for more := s.open('{', '}'); more; more = s.next('}') {
		var field uint
		switch string(s.name()) {
		case "type":
			field, hasType = 0, true
			s.require(string(s.text()) == "place")
		case "id":
			field, order.ID = 1, s.textOrDigits()
			s.require(order.ID != "")
		case "customer":
			field, order.Customer = 2, s.textOrDigits()
		case "currency":
			field, order.Currency = 3, s.textOrDigits()
		case "coupon":
			field, order.Coupon = 4, s.textOrDigits()
		case "lines":
			field, order.Lines = 5, quickLines(&s)
		case "ttl":
			field, order.TTL = 6, parsed[domain.Duration](&s)
		case "wait":
			field, order.Wait = 7, parsed[domain.Duration](&s)
		case "grace":
			field, order.Grace = 8, parsed[domain.Duration](&s)
		case "expires_at":
			field, order.ExpiresAt = 9, parsed[domain.Time](&s)
		case "metadata":
			field = 10
			s.require(order.Metadata.UnmarshalJSON(s.value()) == nil)
		default:
			return nil
		}
		s.require(seen.add(field))
	}
	if !s.ended() || hasType != typed {
		return nil
	}
	if needsID(order) {
		order.ID = newID()
	}
	return order
}

func quickLines(s *scanner) []domain.PlaceLine {
	likely := min(bytes.Count(s.rest, []byte("{")), domain.MaxLines)
	lines, prices := make([]domain.PlaceLine, 0, likely), make([]int64, 0, likely)
	for more := s.open('[', ']'); more; more = s.next(']') {
		var line domain.PlaceLine
		var seen fieldSet
		for more := s.open('{', '}'); more; more = s.next('}') {
			var field uint
			switch string(s.name()) {
			case "sku":
				field, line.SKU = 0, s.textOrDigits()
			case "qty":
				field, line.Qty = 1, s.integer()
			case "unit_price":
				prices = append(prices, s.integer())
				field, line.UnitPrice = 2, &prices[len(prices)-1]
			default:
				s.require(false)
			}
			s.require(seen.add(field))
		}
		lines = append(lines, line)
	}
	return lines
}

// fieldSet has a bit for each field of an object that has been read.
type fieldSet uint

// add reports whether the field is new.
func (set *fieldSet) add(field uint) bool {
	before := *set
	*set |= 1 << field
	return *set != before
}

func parsed[T any, P interface {
	*T
	encoding.TextUnmarshaler
}](s *scanner) *T {
	value := new(T)
	s.require(P(value).UnmarshalText(s.text()) == nil)
	return value
}
