package main

import (
	"net/http"
	"sync"

	"orderd/adapters/httpapi"
	"orderd/adapters/openapi"
	"orderd/adapters/writer"
	"orderd/domain"
)

// wireOpenAPI serves the API's description, which is the same for every daemon of a
// release and so needs no token.
func wireOpenAPI(d *daemon) {
	document := sync.OnceValues(func() ([]byte, error) { return openapi.Document(buildVersion()) })
	d.api.HandlePublic("GET /openapi.json", http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		body, err := document()
		if err != nil {
			httpapi.Refuse(w, domain.Refuse(writer.CodeInternal, "cannot describe the API: %v", err))
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(body) // a client that has gone cannot be told
	}))
}
