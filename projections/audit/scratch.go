package audit

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/maphash"
	"iter"
	"os"
	"slices"
)

const (
	scratchBuckets = 1 << 23
	// A bucket is the offset of its newest item, under a filter of the keys in it.
	offsetBits = 40
	offsetMask = 1<<offsetBits - 1
	filterBits = 64 - offsetBits

	// An item is the offset of the one before it in its bucket, the sizes of its key
	// and value, and then those.
	itemHeader = 8 + 4 + 4
	// firstItem is not 0, since that offset ends a chain.
	firstItem = 1
	// usualItem is enough to fetch nearly any item in one read.
	usualItem = 256
)

// scratch holds the replay's records on disk, since any old order may yet be
// refunded. It is a hash table whose buckets are chains through a file that is only
// appended to. A replay mostly asks for keys that are new, and the filters answer
// that without a read, where a B-tree would seek for each.
type scratch struct {
	file    *os.File
	out     *bufio.Writer
	size    int64
	seed    maphash.Seed
	buckets []uint64
	buffer  []byte
}

func newScratch() (*scratch, error) {
	file, err := os.CreateTemp("", "orderd-audit-")
	if err != nil {
		return nil, err
	}
	// Without a name, the file is freed however the process ends.
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	s := &scratch{file: file, out: bufio.NewWriterSize(file, 256<<10), seed: maphash.MakeSeed(), buckets: make([]uint64, scratchBuckets)}
	s.size = firstItem
	return s, s.out.WriteByte(0)
}

// locate returns key's bucket, and its two bits of that bucket's filter.
func (s *scratch) locate(key string) (bucket *uint64, bits uint64) {
	h := maphash.String(s.seed, key)
	return &s.buckets[h%scratchBuckets], (1<<((h>>32&0xffff)%filterBits) | 1<<((h>>48)%filterBits)) << offsetBits
}

// put sets key's value, which is "" for none. It can be read after the next flush,
// which also reports any failure to write.
func (s *scratch) put(key, value string) {
	bucket, bits := s.locate(key)
	item := binary.LittleEndian.AppendUint64(s.buffer[:0], *bucket&offsetMask)
	item = binary.LittleEndian.AppendUint32(item, uint32(len(key)))
	item = binary.LittleEndian.AppendUint32(item, uint32(len(value)))
	s.buffer = append(append(item, key...), value...)
	_, _ = s.out.Write(s.buffer)
	*bucket = *bucket&^offsetMask | bits | uint64(s.size)
	s.size += int64(len(s.buffer))
}

func (s *scratch) flush() error {
	if err := s.out.Flush(); err != nil {
		return fmt.Errorf("cannot write a scratch file (TMPDIR chooses where): %w", err)
	}
	return nil
}

func (s *scratch) get(key string) (string, error) {
	bucket, bits := s.locate(key)
	if *bucket&bits != bits {
		return "", nil
	}
	for offset := int64(*bucket & offsetMask); offset != 0; {
		found, err := s.itemAt(offset)
		if err != nil || found.key == key {
			return found.value, err
		}
		offset = found.previous
	}
	return "", nil
}

// current returns the value that an item's key has now.
func (s *scratch) current(it item) (string, error) {
	if bucket, _ := s.locate(it.key); int64(*bucket&offsetMask) == it.offset {
		return it.value, nil
	}
	return s.get(it.key)
}

// item is a key and the value that it was given at some time.
type item struct {
	offset, previous int64
	key, value       string
}

// items yields all that has been put so far, oldest first.
func (s *scratch) items() iter.Seq2[item, error] {
	return func(yield func(item, error) bool) {
		var data string
		for offset, end := int64(firstItem), s.size; offset < end; {
			it, size := parseItem(data, offset)
			if size > len(data) {
				var err error
				if data, err = s.readAt(offset, max(size, pageBytes)); err != nil {
					yield(item{}, err)
					return
				}
				continue
			}
			if !yield(it, nil) {
				return
			}
			data, offset = data[size:], offset+int64(size)
		}
	}
}

func (s *scratch) itemAt(offset int64) (item, error) {
	for want := usualItem; ; {
		data, err := s.readAt(offset, want)
		it, size := parseItem(data, offset)
		if err != nil || size <= len(data) {
			return it, err
		}
		want = size
	}
}

// parseItem reads the item that data starts with, unless it needs a size above len(data).
func parseItem(data string, offset int64) (it item, size int) {
	if len(data) < itemHeader {
		return item{}, itemHeader
	}
	header := []byte(data[:itemHeader])
	keyEnd := itemHeader + int(binary.LittleEndian.Uint32(header[8:]))
	if size = keyEnd + int(binary.LittleEndian.Uint32(header[12:])); size > len(data) {
		return item{}, size
	}
	return item{offset, int64(binary.LittleEndian.Uint64(header)), data[itemHeader:keyEnd], data[keyEnd:size]}, size
}

// readAt returns n bytes, or all that are left.
func (s *scratch) readAt(offset int64, n int) (string, error) {
	n = int(min(int64(n), s.size-offset))
	s.buffer = slices.Grow(s.buffer[:0], n)[:n]
	if _, err := s.file.ReadAt(s.buffer, offset); err != nil {
		return "", fmt.Errorf("read a scratch file: %w", err)
	}
	return string(s.buffer), nil
}

func (s *scratch) close() error { return s.file.Close() }
