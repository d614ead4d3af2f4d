package api

import (
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"orderd/domain"
)

// Batch is the body of POST /v1/commands.
type Batch struct {
	Commands []jsontext.Value `json:"commands"`
}

// BatchReply answers a Batch, with a result for each command.
type BatchReply struct {
	Results []Reply `json:"results"`
}

// leniently leaves faults inside one command for that command to fail on alone.
var leniently = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// SplitBatch returns a batch's command objects, which are parts of body.
func SplitBatch(body []byte) ([]jsontext.Value, *domain.Refusal) {
	var batch struct {
		Commands commandList `json:"commands"`
	}
	batch.Commands.body = body
	err := json.Unmarshal(body, &batch, leniently, json.RejectUnknownMembers(true))
	objects := batch.Commands.objects
	switch {
	case len(objects) > MaxBatchCommands:
		return nil, domain.Refuse(CodeTooLarge, "the batch has more than %d commands, which is the limit", MaxBatchCommands)
	case err != nil:
		return nil, explain(err)
	case objects == nil:
		return nil, invalid("commands is required, as a list")
	}
	return objects, nil
}

// commandList stops reading just past the limit, and adds to what it has rather
// than lose commands to a repeated field.
type commandList struct {
	body    []byte
	objects []jsontext.Value
}

func (l *commandList) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() != '[' {
		return dec.SkipValue()
	}
	_, err := dec.ReadToken()
	if l.objects == nil {
		l.objects = []jsontext.Value{}
	}
	for err == nil && dec.PeekKind() != ']' && len(l.objects) <= MaxBatchCommands {
		var object jsontext.Value
		object, err = readIn(l.body, dec)
		l.objects = append(l.objects, object)
	}
	if err == nil {
		_, err = dec.ReadToken()
	}
	return err
}

// DecodeCommand reads a command object that names its own type. The command shares
// no memory with object.
func DecodeCommand(object []byte) (*Spec, domain.Command, *domain.Refusal) {
	name := leadingType(object)
	if name == nil || string(name) == placeSpec.Type {
		if order := quickOrder(object, true); order != nil {
			return placeSpec, order, nil
		}
	}
	if name == nil {
		var envelope struct {
			Type string `json:"type"`
		}
		if err := json.Unmarshal(object, &envelope); err != nil {
			return nil, nil, explain(err)
		}
		name = []byte(envelope.Type)
	}
	for _, s := range Commands {
		if s.Type == string(name) {
			command, refusal := s.decodeTyped(object)
			return s, command, refusal
		}
	}
	types := make([]string, len(Commands))
	for i, s := range Commands {
		types[i] = s.Type
	}
	return nil, nil, invalid("type must be one of %s, not %.64q", strings.Join(types, ", "), name)
}

// leadingType returns the type if it comes first, or nil. Most senders put it there,
// which saves a pass over the object.
func leadingType(object []byte) []byte {
	s := scanner{rest: object}
	if s.open('{', '}') && string(s.name()) == "type" {
		if name := s.text(); !s.failed {
			return name
		}
	}
	return nil
}
