package httpapi

import (
	"fmt"
	"net/http"

	"orderd/adapters/api"
	"orderd/adapters/config"
	"orderd/adapters/webhook"
	"orderd/domain"
)

// AddWebhooks serves the state of a shop's webhooks, of which there may be none.
func (s *Server) AddWebhooks(shop string, all []*webhook.Outbox) {
	for route, answer := range map[string]func(outboxes, http.ResponseWriter, *http.Request) (any, error){
		"GET /v1/webhooks":                     outboxes.list,
		"GET /v1/webhooks/{name}/dead_letters": outboxes.deadLetters,
		"POST /v1/webhooks/{name}/resend":      outboxes.resend,
	} {
		s.HandleShop(shop, route, config.RoleAdmin, func(w http.ResponseWriter, r *http.Request, _ *Caller) {
			body, err := answer(all, w, r)
			respondOr(w, body, err, "cannot reach the webhooks' state")
		})
	}
}

type outboxes []*webhook.Outbox

func (all outboxes) named(name string) (*webhook.Outbox, error) {
	var names []string
	for _, outbox := range all {
		if outbox.Name() == name {
			return outbox, nil
		}
		names = append(names, outbox.Name())
	}
	return nil, domain.Refuse(domain.CodeNotFound, "there is no webhook %.64q; this daemon has %q", name, names)
}

func (all outboxes) list(_ http.ResponseWriter, r *http.Request) (any, error) {
	list := api.WebhookList{Webhooks: []api.Webhook{}}
	for _, outbox := range all {
		status, err := outbox.Status(r.Context())
		if err != nil {
			return nil, fmt.Errorf("%s: %w", outbox.Name(), err)
		}
		list.Webhooks = append(list.Webhooks, status)
	}
	return list, nil
}

func (all outboxes) deadLetters(_ http.ResponseWriter, r *http.Request) (any, error) {
	outbox, err := all.named(r.PathValue("name"))
	if err != nil {
		return nil, err
	}
	q, refusal := ParseQuery(r, "limit", "after")
	if refusal != nil {
		return nil, refusal
	}
	return outbox.DeadLetters(r.Context(), q.Get("after"), q.Limit)
}

func (all outboxes) resend(w http.ResponseWriter, r *http.Request) (any, error) {
	outbox, err := all.named(r.PathValue("name"))
	if err != nil {
		return nil, err
	}
	v := enter(r)
	defer v.leave()
	which, refusal := withBody(w, r, v, api.DecodeResend)
	if refusal != nil {
		return nil, refusal
	}
	var reply api.Resent
	if which.All {
		reply.Resent, err = outbox.ResendAll(r.Context())
	} else {
		reply.Resent, err = outbox.Resend(r.Context(), which.IDs)
	}
	return reply, err
}
