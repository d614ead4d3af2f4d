package httpapi

import (
	"cmp"

	"orderd/adapters/api"
	"orderd/adapters/writer"
	"orderd/domain"
)

func (shop *Shop) command(spec *api.Spec) Handler {
	return func(r *Request) {
		command, refusal := withBody(r, func(body []byte) (domain.Command, *domain.Refusal) {
			return spec.Decode(r.pathValue, body)
		})
		if refusal == nil && !writer.IsEssential(command) {
			refusal = r.queue()
		}
		if refusal != nil {
			shop.Writer.Refused(command, refusal)
			r.Refuse(refusal)
			return
		}
		r.reply(api.ReplyTo(shop.Writer.Do(r.caller.name, command)))
	}
}

func (shop *Shop) batch(r *Request) {
	objects, refusal := withBody(r, api.DecodeBatch)
	if refusal != nil {
		shop.Writer.Refused(nil, refusal)
		r.Refuse(refusal)
		return
	}
	replies := make([]api.Reply, len(objects))
	commands := make([]domain.Command, 0, len(objects))
	for i, object := range objects {
		spec, command, refusal := api.DecodeCommand(object)
		if refusal == nil {
			refusal = r.caller.checkRole(spec.Role)
		}
		if refusal != nil {
			shop.Writer.Refused(command, refusal)
			replies[i] = api.Refused(refusal)
			continue
		}
		// Refusing now spares decoding the rest, which is most of the cost of a flood.
		if !r.queued && !writer.IsEssential(command) {
			if refusal := cmp.Or(r.queue(), shop.Writer.CheckRoom(len(objects))); refusal != nil {
				shop.Writer.Refused(command, refusal)
				r.Refuse(refusal)
				return
			}
		}
		commands = append(commands, command)
	}
	results, refusal := shop.Writer.Submit(writer.Request{By: r.caller.name, Commands: commands})
	if refusal != nil {
		r.Refuse(refusal)
		return
	}
	for i := range replies {
		if replies[i].Status == 0 {
			replies[i], results = api.ReplyTo(results[0]), results[1:]
		}
	}
	r.Respond(api.BatchReply{Results: replies})
}

// lookup reads through the writer, so a caller always sees its own writes.
func (shop *Shop) lookup(key func(string) domain.Key) Handler {
	return func(r *Request) {
		if refusal := r.queue(); refusal != nil {
			r.Refuse(refusal)
			return
		}
		r.reply(api.ReplyTo(shop.Writer.Do(r.caller.name, &domain.Lookup{Key: key(r.pathValue)})))
	}
}
