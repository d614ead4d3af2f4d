package api

import (
	"io"

	"orderd/domain"
)

// BatchReply answers a Batch, with a result for each command.
type BatchReply struct {
	Results []Reply `json:"results"`
}

// Bulk returns about how many bytes the parts of the results take that can be large.
func (b BatchReply) Bulk() (bulk int) {
	for _, result := range b.Results {
		if o, is := result.Body.(*domain.Order); is {
			bulk += o.Bulk()
		}
	}
	return bulk
}

// WriteTo writes the reply as a line of JSON, a result at a time.
func (b BatchReply) WriteTo(w io.Writer) (written int64, err error) {
	buf := []byte(`{"results":[`)
	for i, result := range b.Results {
		if i > 0 {
			n, err := w.Write(append(buf, ','))
			if written, buf = written+int64(n), buf[:0]; err != nil {
				return written, err
			}
		}
		if buf, err = AppendJSON(buf, result); err != nil {
			return written, err
		}
	}
	n, err := w.Write(append(buf, "]}\n"...))
	return written + int64(n), err
}
