package httpapi

import (
	"net/http"

	"orderd/adapters/api"
	"orderd/adapters/config"
	"orderd/domain"
)

// Health answers GET /healthz and GET /readyz.
type Health struct {
	Status string `json:"status"`
}

func (*Server) alive(w http.ResponseWriter, _ *http.Request) { Respond(w, Health{Status: "alive"}) }

func (s *Server) ready(w http.ResponseWriter, r *http.Request) {
	for _, shop := range s.shops {
		refusal := shop.Writer.Probe()
		if refusal == nil {
			continue
		}
		if _, stranger := s.access.admit(r, shop.Name, config.RoleRead); stranger != nil {
			refusal = domain.Refuse(refusal.Code, "commands are refused; send a token to see why")
		} else if len(s.shops) > 1 {
			refusal = domain.Refuse(refusal.Code, "shop %s: %s", shop.Name, refusal.Detail)
		}
		Refuse(w, refusal)
		return
	}
	Respond(w, Health{Status: "ready"})
}

func (shop *Shop) status(w http.ResponseWriter, _ *http.Request, _ *Caller) {
	// Read first, so that it is never ahead of the head.
	status := api.Status{Projected: shop.Views.Checkpoint().Seq}
	if now, refusal := shop.Writer.Now(); refusal != nil {
		status.WriteError = refusal.Detail
	} else {
		status.Now = now
	}
	if err := shop.ProjectionError(); err != nil {
		status.ProjectionError = err.Error()
	}
	head := shop.Writer.Mark.Position()
	status.Head, status.Hash = head.Seq, head.Hash
	Respond(w, status)
}
