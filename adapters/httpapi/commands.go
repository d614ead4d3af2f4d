package httpapi

import (
	"bytes"
	"errors"
	"net/http"

	"orderd/adapters/api"
	"orderd/adapters/writer"
	"orderd/domain"
)

var errTooLarge = domain.Refuse(api.CodeTooLarge, "the request is larger than %d bytes (1 MiB), which is the limit", api.MaxRequestBytes)

// withBody calls decode with the request's body, which is valid only during the call.
func withBody[T any](w http.ResponseWriter, r *http.Request, decode func([]byte) (T, *domain.Refusal)) (none T, _ *domain.Refusal) {
	if r.ContentLength > api.MaxRequestBytes {
		return none, errTooLarge
	}
	buf := buffers.Get().(*[]byte)
	defer release(buf)
	body := bytes.NewBuffer((*buf)[:0])
	_, err := body.ReadFrom(http.MaxBytesReader(w, r.Body, api.MaxRequestBytes))
	*buf = body.Bytes()
	switch {
	case err == nil:
		return decode(bytes.TrimPrefix(*buf, []byte("\ufeff")))
	case errors.As(err, new(*http.MaxBytesError)):
		return none, errTooLarge
	default:
		return none, domain.Refuse(domain.CodeInvalid, "the request's body was cut short: %v", err)
	}
}

func (shop *Shop) command(spec *api.Spec) Handler {
	wildcard := spec.Wildcard()
	return func(w http.ResponseWriter, r *http.Request, caller *Caller) {
		command, refusal := withBody(w, r, func(body []byte) (domain.Command, *domain.Refusal) {
			return spec.Decode(r.PathValue(wildcard), body)
		})
		if refusal != nil {
			Refuse(w, refusal)
			return
		}
		send(w, api.ReplyTo(shop.Writer.Do(caller.Name, command)))
	}
}

func (shop *Shop) batch(w http.ResponseWriter, r *http.Request, caller *Caller) {
	objects, refusal := withBody(w, r, api.DecodeBatch)
	if refusal != nil {
		Refuse(w, refusal)
		return
	}
	replies := make([]api.Reply, len(objects))
	commands := make([]domain.Command, 0, len(objects))
	for i, object := range objects {
		spec, command, refusal := api.DecodeCommand(object)
		if refusal == nil {
			refusal = caller.checkRole(spec.Role)
		}
		if refusal != nil {
			replies[i] = api.Refused(refusal)
			continue
		}
		commands = append(commands, command)
	}
	results, refusal := shop.Writer.Submit(writer.Request{By: caller.Name, Commands: commands})
	if refusal != nil {
		Refuse(w, refusal)
		return
	}
	for i := range replies {
		if replies[i].Status == 0 {
			replies[i], results = api.ReplyTo(results[0]), results[1:]
		}
	}
	Respond(w, api.BatchReply{Results: replies})
}

// lookup reads through the writer, so a caller always sees its own writes.
func (shop *Shop) lookup(wildcard string, key func(string) domain.Key) Handler {
	return func(w http.ResponseWriter, r *http.Request, caller *Caller) {
		send(w, api.ReplyTo(shop.Writer.Do(caller.Name, &domain.Lookup{Key: key(r.PathValue(wildcard))})))
	}
}
