package gather

import (
	"slices"
	"testing"
)

func TestLinesAddedIgnoresLayout(t *testing.T) {
	if got := linesAdded("one\ntwo\n", "  two\r\n\nthree\none"); !slices.Equal(got, []string{"three"}) {
		t.Errorf("it found %q", got)
	}
}

func TestHomeAndNeighboursAreNeverTemporary(t *testing.T) {
	s := Source{Home: "/tmp/home"}
	for path, want := range map[string]bool{"/tmp/x": true, "/tmp/home/.bashrc": false, "/tmp/work/blog/x": false, "/etc/hosts": false, "x": false} {
		if s.isTemporary("/tmp/work/shop", path) != want {
			t.Errorf("%s: temporary is %t", path, !want)
		}
	}
}
