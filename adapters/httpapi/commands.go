package httpapi

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"net/http"

	"orderd/adapters/api"
	"orderd/adapters/writer"
	"orderd/domain"
)

var errTooLarge = domain.Refuse(api.CodeTooLarge, "the request is larger than %d bytes (1 MiB), which is the limit", api.MaxRequestBytes)

// withBody calls decode with the request's body, which is valid only during the call.
func withBody[T any](w http.ResponseWriter, r *http.Request, v *visit, decode func([]byte) (T, *domain.Refusal)) (none T, _ *domain.Refusal) {
	if r.ContentLength > api.MaxRequestBytes {
		return none, errTooLarge
	}
	buf := buffers.Get().(*[]byte)
	defer release(buf)
	body := bytes.NewBuffer((*buf)[:0])
	if v.body = r.Body; r.ContentLength < 0 {
		v.body = http.MaxBytesReader(w, r.Body, api.MaxRequestBytes)
	}
	_, err := body.ReadFrom(v)
	*buf = body.Bytes()
	switch {
	case err == nil:
		return decode(bytes.TrimPrefix(*buf, []byte("\ufeff")))
	case errors.Is(err, errNoRoom):
		v.leave()
		*buf = nil
		_, _ = io.Copy(io.Discard, v.body) // or a client that is still sending would miss the answer
		return none, errBodies
	case errors.As(err, new(*http.MaxBytesError)):
		return none, errTooLarge
	default:
		return none, domain.Refuse(domain.CodeInvalid, "the request's body was cut short: %v", err)
	}
}

func (shop *Shop) command(spec *api.Spec) Handler {
	wildcard := spec.Wildcard()
	return func(w http.ResponseWriter, r *http.Request, caller *Caller) {
		v := enter(r)
		defer v.leave()
		command, refusal := withBody(w, r, v, func(body []byte) (domain.Command, *domain.Refusal) {
			return spec.Decode(r.PathValue(wildcard), body)
		})
		if refusal == nil && !writer.IsEssential(command) {
			refusal = v.queue()
		}
		if refusal != nil {
			shop.Writer.Refused(command, refusal)
			Refuse(w, refusal)
			return
		}
		send(w, api.ReplyTo(shop.Writer.Do(caller.Name, command)))
	}
}

func (shop *Shop) batch(w http.ResponseWriter, r *http.Request, caller *Caller) {
	v := enter(r)
	defer v.leave()
	objects, refusal := withBody(w, r, v, api.DecodeBatch)
	if refusal != nil {
		shop.Writer.Refused(nil, refusal)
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
			shop.Writer.Refused(command, refusal)
			replies[i] = api.Refused(refusal)
			continue
		}
		// Refusing now spares decoding the rest, which is most of the cost of a flood.
		if !v.queued && !writer.IsEssential(command) {
			if refusal := cmp.Or(v.queue(), shop.Writer.CheckRoom(len(objects))); refusal != nil {
				shop.Writer.Refused(command, refusal)
				Refuse(w, refusal)
				return
			}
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
		v := enter(r)
		defer v.leave()
		if refusal := v.queue(); refusal != nil {
			Refuse(w, refusal)
			return
		}
		send(w, api.ReplyTo(shop.Writer.Do(caller.Name, &domain.Lookup{Key: key(r.PathValue(wildcard))})))
	}
}
