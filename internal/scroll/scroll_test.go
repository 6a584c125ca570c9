package scroll

import (
	"strings"
	"testing"
)

func TestFindSavesMostRows(t *testing.T) {
	rows := func(letters string) []byte { return []byte(strings.ReplaceAll(letters, ".", "\x00")) }
	for _, c := range []struct {
		before, after, shifted string
		saved                  int
	}{
		{"abcde.", "bcdef.", "bcde..", 4},
		{"abcde:", "yzabc:", "..abc:", 3},
		{"TabcdXYZ", "TcdefXYZ", "Tcd..XYZ", 2},
		{"a.b.c.", "b.c.d.", "b.c...", 2},
		{"abcd", "abcd", "abcd", 0},
		{"abcd", "wxyz", "abcd", 0},
		{"abcde", "ebcdx", "abcde", 0},
	} {
		before := rows(c.before)
		shift, saved := Find(before, rows(c.after))
		Apply(shift, before)
		if saved != c.saved || string(before) != string(rows(c.shifted)) {
			t.Errorf("%s to %s: %+v saves %d and gives %q", c.before, c.after, shift, saved, before)
		}
	}
}
