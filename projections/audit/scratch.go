package audit

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/maphash"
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
	s.size = 1 // offset 0 ends a chain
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
		if err != nil || string(found.key) == key {
			return string(found.value), err
		}
		offset = found.previous
	}
	return "", nil
}

// keys returns up to limit keys, some perhaps again, from offset on, and the offset
// after them. The first is at 1, and the last ends at size.
func (s *scratch) keys(offset int64, limit int) (keys []string, next int64, err error) {
	for offset < s.size && len(keys) < limit {
		found, err := s.itemAt(offset)
		if err != nil {
			return nil, 0, err
		}
		keys = append(keys, string(found.key))
		offset += int64(itemHeader + len(found.key) + len(found.value))
	}
	return keys, offset, nil
}

// item is valid until the scratch is next used.
type item struct {
	previous   int64
	key, value []byte
}

func (s *scratch) itemAt(offset int64) (item, error) {
	for want := min(usualItem, int(s.size-offset)); ; {
		s.buffer = slices.Grow(s.buffer[:0], want)[:want]
		if _, err := s.file.ReadAt(s.buffer, offset); err != nil {
			return item{}, fmt.Errorf("read a scratch file: %w", err)
		}
		keyEnd := itemHeader + int(binary.LittleEndian.Uint32(s.buffer[8:]))
		end := keyEnd + int(binary.LittleEndian.Uint32(s.buffer[12:]))
		if end <= want {
			return item{int64(binary.LittleEndian.Uint64(s.buffer)), s.buffer[itemHeader:keyEnd], s.buffer[keyEnd:end]}, nil
		}
		want = end
	}
}

func (s *scratch) close() error { return s.file.Close() }
