package api

import (
	"bytes"
	"strconv"
	"sync"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// scanner reads the plain parts of JSON, and hands the rest to jsontext. Once it has
// failed it has no input left, so its users need check only at the end.
type scanner struct {
	rest   []byte
	failed bool
}

func (s *scanner) require(holds bool) {
	if !holds {
		s.rest, s.failed = nil, true
	}
}

// ended reports that all the input was read, and was as expected.
func (s *scanner) ended() bool { return s.peek() == 0 && len(s.rest) == 0 && !s.failed }

// peek skips white space, and returns the byte that follows it or 0.
func (s *scanner) peek() byte {
	for ; len(s.rest) > 0; s.rest = s.rest[1:] {
		if c := s.rest[0]; c != ' ' && c != '\n' && c != '\t' && c != '\r' {
			return c
		}
	}
	return 0
}

// skip reports whether c came next.
func (s *scanner) skip(c byte) bool {
	if s.peek() != c {
		return false
	}
	s.rest = s.rest[1:]
	return true
}

func (s *scanner) take(n int) (taken []byte) {
	taken, s.rest = s.rest[:n], s.rest[n:]
	return taken
}

// open enters an object or a list, and reports whether it has any item.
func (s *scanner) open(start, end byte) bool {
	s.require(s.skip(start))
	return !s.failed && !s.skip(end)
}

// next follows an item, and reports whether there is another.
func (s *scanner) next(end byte) bool {
	if s.skip(',') {
		return true
	}
	s.require(s.skip(end))
	return false
}

// name reads a member up to its value.
func (s *scanner) name() []byte {
	name := s.text()
	s.require(s.skip(':'))
	return name
}

// text returns a string's content.
func (s *scanner) text() []byte {
	s.require(s.peek() == '"')
	var all byte
	for i := 1; i < len(s.rest) && s.rest[i] >= ' ' && s.rest[i] != '\\'; i++ {
		if all |= s.rest[i]; s.rest[i] == '"' {
			content := s.take(i + 1)[1:i]
			s.require(all < utf8.RuneSelf || utf8.Valid(content))
			return content
		}
	}
	content, err := jsontext.AppendUnquote(nil, s.value())
	s.require(err == nil)
	return content
}

// digits reads a whole number without a sign. What follows it is left for next to check.
func (s *scanner) digits() []byte {
	first, n := s.peek(), 0
	for n < len(s.rest) && '0' <= s.rest[n] && s.rest[n] <= '9' {
		n++
	}
	digits := s.take(n)
	s.require(n == 1 || n > 1 && first != '0')
	return digits
}

func (s *scanner) textOrDigits() string {
	if s.peek() == '"' {
		return string(s.text())
	}
	return string(s.digits())
}

func (s *scanner) integer() int64 {
	n, err := strconv.ParseInt(string(s.digits()), 10, 64)
	s.require(err == nil)
	return n
}

var decoders = sync.Pool{New: func() any { return new(jsontext.Decoder) }}

// value reads anything, if it is valid and repeats no name.
func (s *scanner) value() jsontext.Value {
	dec := decoders.Get().(*jsontext.Decoder)
	defer decoders.Put(dec)
	dec.Reset(bytes.NewBuffer(s.rest))
	value, err := readIn(s.rest, dec)
	s.take(int(dec.InputOffset()))
	s.require(err == nil)
	return value
}
