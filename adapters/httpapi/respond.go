package httpapi

import (
	"net/http"
	"strconv"
	"sync"

	"orderd/adapters/api"
	"orderd/adapters/writer"
	"orderd/domain"
)

const (
	// largestPooled keeps a rare large body from staying in memory.
	largestPooled = 64 << 10
	// largestUnchunked is about where net/http stops working out the length itself.
	largestUnchunked = 2000
)

var (
	buffers = sync.Pool{New: func() any { return new([]byte) }}

	jsonType    = []string{"application/json"}
	problemType = []string{"application/problem+json"}
)

func release(buf *[]byte) {
	if cap(*buf) <= largestPooled {
		buffers.Put(buf)
	}
}

// Respond answers 200 with body as JSON.
func Respond(w http.ResponseWriter, body any) { send(w, api.Reply{Status: http.StatusOK, Body: body}) }

// Refuse answers with a problem document.
func Refuse(w http.ResponseWriter, refusal *domain.Refusal) { send(w, api.Refused(refusal)) }

func send(w http.ResponseWriter, reply api.Reply) {
	buf := buffers.Get().(*[]byte)
	defer release(buf)
	body, err := api.AppendJSON((*buf)[:0], reply.Body)
	if err != nil {
		Refuse(w, domain.Refuse(writer.CodeInternal, "cannot encode the reply: %v", err))
		return
	}
	body = append(body, '\n')
	*buf = body

	header := w.Header()
	if reply.Status < http.StatusBadRequest {
		header["Content-Type"] = jsonType
	} else {
		header["Content-Type"] = problemType
	}
	switch reply.Status {
	case http.StatusUnauthorized:
		header.Set("WWW-Authenticate", "Bearer")
	case http.StatusServiceUnavailable:
		header.Set("Retry-After", "1")
	}
	if len(body) > largestUnchunked {
		header.Set("Content-Length", strconv.Itoa(len(body)))
	}
	w.WriteHeader(reply.Status)
	_, _ = w.Write(body) // a client that has gone cannot be told
}
