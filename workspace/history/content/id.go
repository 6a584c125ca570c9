// Package content stores bytes under their hash, in a few large files.
//
// An object is a piece of data of up to 1 MiB, or a list of such pieces, so a large file
// that changes a little costs a little. Objects are appended to the newest segment. A kill
// or a full disk can only cut off its end, which the next Open drops, and every read checks
// the hash. The store takes no lock on the disk: one server uses it at a time.
package content

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
)

// ID names some content. The zero ID names none.
type ID [sha256.Size]byte

// MarshalText implements encoding.TextMarshaler.
func (id ID) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, id[:]), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (id *ID) UnmarshalText(text []byte) error {
	if hex.DecodedLen(len(text)) != len(id) {
		return errors.New("a content ID has 64 hexadecimal digits")
	}
	_, err := hex.Decode(id[:], text)
	return err
}

// The kinds of object. The kind is hashed with the bytes, so data cannot pass for a list.
const (
	dataKind = 'd'
	listKind = 'l'
)

// chunkSize is the most data in one object.
const chunkSize = 1 << 20

func hashOf(kind byte, data []byte) (id ID) {
	h := sha256.New()
	h.Write([]byte{kind})
	h.Write(data)
	h.Sum(id[:0])
	return id
}
