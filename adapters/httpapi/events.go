package httpapi

import (
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/segmentio/encoding/json"

	"orderd/adapters/api"
	"orderd/adapters/config"
	"orderd/adapters/feed"
	"orderd/adapters/writer"
	"orderd/domain"
)

var eventParameters = []string{"limit", "after", "type", "order_id"}

// AddFeed serves the events of a shop that has been added, in pages and as a stream.
func (s *Server) AddFeed(name string, events *feed.Feed) {
	shop := s.shops[slices.IndexFunc(s.shops, func(shop *Shop) bool { return shop.Name == name })]
	ofOrder := shop.fromViews(shop.pageOrderEvents, eventParameters...)
	s.HandleShop(name, "GET /v1/events", config.RoleRead, func(w http.ResponseWriter, r *http.Request, caller *Caller) {
		w.Header().Set("Vary", "Accept")
		q, refusal := parseEventQuery(r)
		switch {
		case refusal != nil:
			Refuse(w, refusal)
		case strings.Contains(r.Header.Get("Accept"), eventStreamType) && r.Method == http.MethodGet:
			s.streamEvents(w, r, shop, events, q)
		case q.orderID != "":
			ofOrder(w, r, caller)
		default:
			if page, err := events.Page(r.Context(), q.after, q.limit, q.filter); err != nil {
				Refuse(w, unreadableEvents(err))
			} else {
				Respond(w, eventPage(page))
			}
		}
	})
}

type eventQuery struct {
	limit int
	after uint64
	// hasAfter tells after=0 from no after.
	hasAfter bool
	orderID  string
	filter   feed.Filter
}

func parseEventQuery(r *http.Request) (eventQuery, *domain.Refusal) {
	values, refusal := ParseQuery(r, eventParameters...)
	if refusal != nil {
		return eventQuery{}, refusal
	}
	q := eventQuery{limit: values.Limit, orderID: values.Get("order_id")}
	if values.Has("order_id") {
		if refusal := domain.CheckName("order_id", q.orderID); refusal != nil {
			return q, refusal
		}
	}
	types := strings.FieldsFunc(strings.Join(values.Values["type"], ","), func(r rune) bool { return r == ',' || r == ' ' })
	var err error
	if q.filter, err = feed.NewFilter(types, q.orderID); err != nil {
		return q, domain.Refuse(domain.CodeInvalid, "type: %v", err)
	}
	return q, q.startAfter("after", values.Get("after"))
}

// startAfter takes the starting point from text, unless that is empty.
func (q *eventQuery) startAfter(field, text string) *domain.Refusal {
	if text == "" {
		return nil
	}
	after, err := strconv.ParseUint(text, 10, 63)
	if err != nil {
		return domain.Refuse(domain.CodeInvalid, "%s must be the seq of an event, or 0 for the start, not %.64q", field, text)
	}
	q.after, q.hasAfter = after, true
	return nil
}

// pageOrderEvents finds an order's events by the views' index, however long the history.
func (shop *Shop) pageOrderEvents(r *http.Request, _ Query) (any, error) {
	q, refusal := parseEventQuery(r)
	if refusal != nil {
		return nil, refusal
	}
	entries, err := shop.Views.OrderEvents(r.Context(), q.orderID)
	return eventPage(feed.PageOf(entries, q.after, q.limit, q.filter)), err
}

func eventPage(page feed.Page) api.EventPage {
	body := api.EventPage{Events: make([]json.RawMessage, len(page.Entries))}
	for i, entry := range page.Entries {
		body.Events[i] = entry.Payload
	}
	if page.Next != 0 {
		body.Next = strconv.FormatUint(page.Next, 10)
	}
	return body
}

func unreadableEvents(err error) *domain.Refusal {
	return domain.Refuse(writer.CodeUnavailable, "cannot read the events: %v", err)
}
