package textfmt

import (
	"testing"
)

func TestWords(t *testing.T) {
	for _, c := range [][2]string{
		{Shorten("größer", 6), "größer"},
		{Shorten("größer", 3), "grö…"},
		{Some([]string{"a", "b"}, 2), "a, b"},
		{Some([]string{"a", "b", "c"}, 2), "a, b and 1 more"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
