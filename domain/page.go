package domain

import (
	"encoding/binary"
	"errors"
)

// pageHead is what stands before each payload in a page: its hash, and its length.
const pageHead = len(Hash{}) + 4

// EncodePage joins entries into the body of one message. The form is never stored.
func EncodePage(entries []Entry) []byte {
	size := 0
	for i := range entries {
		size += pageHead + len(entries[i].Payload)
	}
	page := make([]byte, 0, size)
	for i := range entries {
		e := &entries[i]
		page = append(binary.BigEndian.AppendUint32(append(page, e.Hash[:]...), uint32(len(e.Payload))), e.Payload...)
	}
	return page
}

// ReadPage calls accept on each entry of a page, up to its first error.
func ReadPage(page []byte, accept func(payload []byte, hash Hash) error) error {
	for len(page) >= pageHead {
		end := pageHead + int(binary.BigEndian.Uint32(page[len(Hash{}):]))
		if end > len(page) {
			break
		}
		if err := accept(page[pageHead:end:end], Hash(page)); err != nil {
			return err
		}
		page = page[end:]
	}
	if len(page) > 0 {
		return errors.New("a page of events is cut short")
	}
	return nil
}
