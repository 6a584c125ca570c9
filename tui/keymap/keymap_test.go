package keymap

import (
	"slices"
	"strings"
	"testing"
)

var defaults = []Section{{Title: "All", Mode: Prefixed, Bindings: []Binding{
	Bind("zoom", "z", "zoom", "zoom"),
	Bind("next", "n o", "next", "next"),
}}}

func TestKeymapOwnKeysOverrideTheDefaults(t *testing.T) {
	m, err := New(defaults, []string{"Ctrl+A"}, map[string][]string{"zoom": {"n", "shift+f", "Alt+Ctrl+Left", "+"}})
	if err != nil {
		t.Fatal(err)
	}
	for key, want := range map[string]Action{"z": "", "n": "zoom", "F": "zoom", "ctrl+alt+left": "zoom", "+": "zoom", "o": "next"} {
		if got := m.Action(Prefixed, key); got != want {
			t.Errorf("%s runs %q, want %q", key, got, want)
		}
	}
	if got := m.Key("next"); got != "ctrl+a o" {
		t.Errorf("next is shown as %q", got)
	}
	if got := m.Hints(Prefixed); !slices.Equal(got, []Hint{{"n", "zoom"}, {"o", "next"}}) {
		t.Errorf("the hints are %v", got)
	}
}

func TestKeymapErrorsSayWhatIsValid(t *testing.T) {
	for _, test := range []struct {
		prefix string
		own    map[string][]string
		want   string
	}{
		{"ctrl+b", map[string][]string{"zom": {"z"}}, `no action "zom"; the actions are next, zoom`},
		{"ctrl+b", map[string][]string{"zoom": {"C-z"}}, `zoom: there is no key "C-z"; write one character or one of space,`},
		{"ctrl+b", map[string][]string{"zoom": {""}}, `no key ""`},
		{"ctrl+b", map[string][]string{"zoom": {"ctrl+b"}}, "is a prefix"},
		{"ctrl+b", map[string][]string{"zoom": {"q"}, "next": {"q"}}, "also given to next"},
		{"ctrl+", nil, `prefix: there is no key "ctrl+"`},
		{"", nil, "at least one key"},
	} {
		if _, err := New(defaults, strings.Fields(test.prefix), test.own); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%q and %v: got %v, want %q", test.prefix, test.own, err, test.want)
		}
	}
}

func TestPairLeavesOutAnActionWithNoKey(t *testing.T) {
	pair := []Section{{Mode: "m", Bindings: []Binding{Bind("next", "n", "", ""), Bind("back", "p", "", "")}}}
	for want, own := range map[string]map[string][]string{"n/p": nil, "p": {"next": {}}, "": {"next": {}, "back": {}}} {
		m, err := New(pair, []string{"ctrl+b"}, own)
		if err != nil {
			t.Fatal(err)
		}
		if got := m.Pair("next", "back", "step").Key; got != want {
			t.Errorf("with %v the keys are %q, want %q", own, got, want)
		}
	}
}
