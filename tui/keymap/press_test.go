package keymap

import "testing"

func TestPressKnowsEveryKeyName(t *testing.T) {
	for _, name := range append([]string{"y", "A", "/", "+", "é", "ctrl+r", "shift+tab", "ctrl+alt+left"}, namedKeys...) {
		if press, exists := Press(name); !exists || press.String() != name {
			t.Errorf("%q arrives as %q", name, press)
		}
	}
	for _, label := range []string{"", "1-9", "arrows", "up/down"} {
		if press, exists := Press(label); exists {
			t.Errorf("%q arrives as %q", label, press)
		}
	}
}
