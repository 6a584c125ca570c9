package vterm

import (
	"encoding/binary"
	"slices"
)

// codec appends values to data or, when reading, takes them from it. After a
// failure it reads the least value allowed, so callers check only at the end.
type codec struct {
	data    []byte
	reading bool
	failed  bool
}

func number[T ~int | ~int32 | ~uint8 | ~uint32](c *codec, v *T, lo, hi T) {
	if !c.reading {
		c.data = binary.AppendUvarint(c.data, uint64(*v))
		return
	}
	n, size := binary.Uvarint(c.data)
	if c.failed || size <= 0 || n < uint64(lo) || n > uint64(hi) {
		*v = lo
		c.failed = true
		return
	}
	*v = T(n)
	c.data = c.data[size:]
}

func list[T any](c *codec, items *[]T, limit int, transfer func(*T)) {
	n := len(*items)
	number(c, &n, 0, limit)
	*items = slices.Grow(*items, n-len(*items))[:n]
	for i := range *items {
		transfer(&(*items)[i])
	}
}

// flags transfers up to seven booleans as one byte.
func (c *codec) flags(flags ...*bool) {
	bits := 0
	for i, flag := range flags {
		if *flag {
			bits |= 1 << i
		}
	}
	number(c, &bits, 0, 1<<len(flags)-1)
	for i, flag := range flags {
		*flag = bits>>i&1 != 0
	}
}

// bytes transfers a byte string. One that is read is a part of data.
func (c *codec) bytes(b *[]byte) {
	n := len(*b)
	number(c, &n, 0, len(c.data))
	switch {
	case !c.reading:
		c.data = append(c.data, *b...)
	case n > len(c.data):
		c.failed = true
	default:
		*b = c.data[:n]
		c.data = c.data[n:]
	}
}

func (c *codec) strings(strings ...*string) {
	for _, s := range strings {
		b := []byte(*s)
		c.bytes(&b)
		*s = string(b)
	}
}
