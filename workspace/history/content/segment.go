package content

import (
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
)

// A segment is a run of objects: the kind, a 32-bit length, the ID, and the bytes.
const headerSize = 1 + 4 + len(ID{})

// segmentSize is where a segment is synced and the next begun. So only the newest can
// have been cut short by a loss of power.
const segmentSize = 32 << 20

// location is where an object's bytes are.
type location struct {
	segment uint32
	offset  uint32
	size    uint32
	kind    byte
}

func segmentPath(dir string, number uint32) string {
	return filepath.Join(dir, fmt.Sprintf("%08d.seg", number))
}

func encodeObject(buffer []byte, kind byte, id ID, data []byte) []byte {
	buffer = append(buffer[:0], kind)
	buffer = binary.BigEndian.AppendUint32(buffer, uint32(len(data)))
	buffer = append(buffer, id[:]...)
	return append(buffer, data...)
}

// objectsIn yields a segment's objects, up to any that is cut off.
func objectsIn(file *os.File, number uint32, size int64) iter.Seq2[ID, location] {
	return func(yield func(ID, location) bool) {
		var header [headerSize]byte
		for offset := int64(0); ; {
			if _, err := file.ReadAt(header[:], offset); err != nil {
				return
			}
			at := location{segment: number, offset: uint32(offset) + uint32(headerSize), size: binary.BigEndian.Uint32(header[1:]), kind: header[0]}
			offset = at.end()
			if at.kind != dataKind && at.kind != listKind || offset > size || !yield(ID(header[5:]), at) {
				return
			}
		}
	}
}

func (at location) end() int64 { return int64(at.offset) + int64(at.size) }

// ErrMissing means that content has expired, was cleared, or is damaged.
var ErrMissing = errors.New("its saved content is no longer kept")

func readObject(file *os.File, id ID, at location) ([]byte, error) {
	data := make([]byte, at.size)
	if _, err := file.ReadAt(data, int64(at.offset)); err != nil || hashOf(at.kind, data) != id {
		return nil, fmt.Errorf("%w: %s is damaged", ErrMissing, file.Name())
	}
	return data, nil
}
