// Package httpapi serves commands and reads over HTTP.
package httpapi

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"orderd/adapters/api"
	"orderd/adapters/config"
	"orderd/domain"
)

// Server routes requests to shops, and decides who may make them.
type Server struct {
	settings config.HTTP
	mux      *http.ServeMux
	access   access
	shops    []*Shop
	routes   []string
}

// New returns a server without shops.
func New(settings config.HTTP) (*Server, error) {
	access, err := newAccess(settings)
	if err != nil {
		return nil, err
	}
	s := &Server{settings: settings, mux: http.NewServeMux(), access: access}
	s.mux.HandleFunc("/", s.noRoute)
	s.HandlePublic("GET /healthz", http.HandlerFunc(s.alive))
	s.HandlePublic("GET /readyz", http.HandlerFunc(s.ready))
	return s, nil
}

// Handler answers a request whose caller has been admitted.
type Handler func(w http.ResponseWriter, r *http.Request, caller *Caller)

// HandleShop serves a route such as "GET /v1/status" under /shops/NAME, and for
// the default shop also as it stands, to callers who have role in that shop.
func (s *Server) HandleShop(shop, route string, role config.Role, handler Handler) {
	s.routes = append(s.routes, route)
	admitted := s.admit(shop, role, handler)
	s.mux.Handle(strings.Replace(route, " /", " /shops/"+shop+"/", 1), admitted)
	if shop == config.DefaultShop {
		s.mux.Handle(route, admitted)
	}
}

// Handle serves a route that belongs to no shop, to callers who have role in all.
func (s *Server) Handle(route string, role config.Role, handler Handler) {
	s.HandlePublic(route, s.admit(everyShop, role, handler))
}

// HandlePublic serves a route that needs no token, and so must show no shop's data.
func (s *Server) HandlePublic(route string, handler http.Handler) {
	s.routes = append(s.routes, route)
	s.mux.Handle(route, handler)
}

// Routes lists what is served, without the /shops/NAME prefix.
func (s *Server) Routes() []string { return slices.Compact(slices.Sorted(slices.Values(s.routes))) }

func (s *Server) admit(shop string, role config.Role, handler Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		caller, refusal := s.access.admit(r, shop, role)
		if refusal != nil {
			Refuse(w, refusal)
			return
		}
		handler(w, r, caller)
	}
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if refusal := s.access.checkHost(r); refusal != nil {
		Refuse(w, refusal)
		return
	}
	s.mux.ServeHTTP(w, r)
}

// noRoute answers as a problem document what the mux would answer as plain text.
func (s *Server) noRoute(w http.ResponseWriter, r *http.Request) {
	if s.serveSlashID(w, r) {
		return
	}
	var allowed []string
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut} {
		other := *r
		other.Method = method
		if _, pattern := s.mux.Handler(&other); pattern != "/" {
			allowed = append(allowed, method)
		}
	}
	if len(allowed) == 0 {
		Refuse(w, domain.Refuse(domain.CodeNotFound, "there is no route %.200q; a / inside an ID is written %%2F", r.URL.EscapedPath()))
		return
	}
	w.Header().Set("Allow", strings.Join(allowed, ", "))
	Refuse(w, domain.Refuse(api.CodeMethodNotAllowed, "this route takes %s", strings.Join(allowed, " or ")))
}

// serveSlashID serves a request about the ID "/", which the mux takes for the end
// of the path although it is escaped. It reports whether r was one.
func (s *Server) serveSlashID(w http.ResponseWriter, r *http.Request) bool {
	segments := strings.Split(r.URL.EscapedPath(), "/")
	at := slices.IndexFunc(segments, func(segment string) bool { return strings.EqualFold(segment, "%2F") })
	if at < 0 {
		return false
	}
	segments[at] = "-"
	handler, pattern := s.mux.Handler(&http.Request{Method: r.Method, URL: &url.URL{Path: strings.Join(segments, "/")}})
	_, rest, found := strings.Cut(pattern, "{")
	wildcard, _, _ := strings.Cut(rest, "}")
	if found = found && wildcard != "$"; found {
		r.SetPathValue(wildcard, "/")
		handler.ServeHTTP(w, r)
	}
	return found
}
