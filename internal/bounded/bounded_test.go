package bounded

import (
	"errors"
	"io"
	"testing"
)

func TestBufferPolicies(t *testing.T) {
	for _, c := range []struct {
		policy Policy
		want   string
		err    error
	}{
		{KeepStart, "abcd", nil},
		{KeepEnd, "cdef", nil},
		{Fail, "abcd", ErrFull},
	} {
		b := New(4, c.policy)
		_, err := io.WriteString(b, "abc")
		if err != nil || b.Overflowed() {
			t.Errorf("policy %d: within the limit: %v, overflowed %t", c.policy, err, b.Overflowed())
		}
		_, err = io.WriteString(b, "def")
		if !errors.Is(err, c.err) || b.String() != c.want || !b.Overflowed() {
			t.Errorf("policy %d holds %q with %v, want %q with %v", c.policy, b, err, c.want, c.err)
		}
	}
}
