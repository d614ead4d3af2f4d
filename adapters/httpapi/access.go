package httpapi

import (
	"crypto/sha256"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"orderd/adapters/api"
	"orderd/adapters/config"
	"orderd/domain"
)

// everyShop stands for all shops at once. No shop can have this name.
const everyShop = "*"

// Caller is who made a request. Events name it.
type Caller struct {
	Name string
	role config.Role
	// shops is empty for a caller who may use all.
	shops []string
}

var roles = []config.Role{config.RoleRead, config.RoleOrder, config.RoleAdmin}

// localCaller is anybody on this machine, when no token is set.
var localCaller = &Caller{Name: "local", role: config.RoleAdmin}

func (c *Caller) checkRole(needed config.Role) *domain.Refusal {
	if slices.Index(roles, c.role) < slices.Index(roles, needed) {
		return domain.Refuse(api.CodeForbidden, "token %q has the role %s, and this needs %s", c.Name, c.role, needed)
	}
	return nil
}

// access finds callers by the hash of their token, so that the time a lookup
// takes says nothing about any token.
type access map[[sha256.Size]byte]*Caller

func newAccess(settings config.HTTP) (access, error) {
	a := access{}
	for _, t := range settings.Tokens {
		a[sha256.Sum256([]byte(t.Token.Reveal()))] = &Caller{Name: t.Name, role: t.Role, shops: t.Shops}
	}
	admin, err := settings.AdminToken()
	if admin != "" {
		a[sha256.Sum256([]byte(admin.Reveal()))] = &Caller{Name: "admin", role: config.RoleAdmin}
	}
	return a, err
}

func (a access) admit(r *http.Request, shop string, role config.Role) (*Caller, *domain.Refusal) {
	if len(a) == 0 {
		return localCaller, checkOrigin(r)
	}
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return nil, domain.Refuse(api.CodeUnauthorized, "send a token in the header Authorization: Bearer TOKEN")
	}
	caller := a[sha256.Sum256([]byte(strings.TrimSpace(token)))]
	switch {
	case caller == nil:
		return nil, domain.Refuse(api.CodeUnauthorized, "the token is not one that this daemon knows")
	case len(caller.shops) > 0 && !slices.Contains(caller.shops, shop):
		return nil, domain.Refuse(api.CodeForbidden, "token %q is limited to the shops %s", caller.Name, strings.Join(caller.shops, ", "))
	}
	return caller, caller.checkRole(role)
}

// checkHost keeps out, when there is no token, a page whose own domain has been
// pointed at this machine: to the browser that page is of the same origin.
func (a access) checkHost(r *http.Request) *domain.Refusal {
	if len(a) > 0 {
		return nil
	}
	host := (&url.URL{Host: r.Host}).Hostname()
	if address, err := netip.ParseAddr(host); err == nil && address.IsLoopback() || host == "" || strings.EqualFold(host, "localhost") {
		return nil
	}
	return domain.Refuse(api.CodeForbidden, "without a token, orderd answers only to localhost, not to the host %.200q; set http.token", host)
}

// checkOrigin keeps out other sites' pages in the operator's browser. Unlike
// http.CrossOriginProtection it covers GET, whose timing and status leak too.
func checkOrigin(r *http.Request) *domain.Refusal {
	site, origin := r.Header.Get("Sec-Fetch-Site"), r.Header.Get("Origin")
	_, originHost, _ := strings.Cut(origin, "://")
	if (site == "" || site == "none" || site == "same-origin") && (origin == "" || originHost == r.Host) {
		return nil
	}
	return domain.Refuse(api.CodeForbidden, "without a token, orderd refuses requests from other web pages")
}
