package console

import (
	"testing"

	"github.com/charmbracelet/colorprofile"
	uv "github.com/charmbracelet/ultraviolet"
)

func TestLayoutFindsTheUSKeyUnderTheLastLetter(t *testing.T) {
	const russianPrefix, serbianPrefix = "\x1b[1080::98;5u", "\x1b[1073::98;5u"
	for typed, want := range map[string]rune{
		"с": 'c', "П": 'g', "х": '[', "ю": '.', "і": 's', "є": '\'', "ㅛ": 'y', "ㅁ": 'a', "ㅡ": 'm', "α": 'a', "μ": 'm', "é": 0, "日": 0,
		"\x1bф": 'a', "\x1b[27;5;1089~": 'c', "т": 'n',
		"н": 0, russianPrefix + "н": 'y', serbianPrefix + "н": 0, serbianPrefix + "с": 0,
	} {
		var layout keyLayout
		var decoder uv.EventDecoder
		var key uv.KeyPressEvent
		for rest := []byte(typed); len(rest) > 0; {
			n, event := decoder.Decode(rest)
			key, _ = event.(uv.KeyPressEvent)
			key = layout.withBase(key)
			rest = rest[n:]
		}
		if key.BaseCode != want {
			t.Errorf("%q is on %q, want %q", typed, key.BaseCode, want)
		}
	}
}

func TestProfileWidensForATerminalThatHasTrueColor(t *testing.T) {
	for _, test := range []struct {
		name       string
		from, want colorprofile.Profile
	}{
		{"iTerm2 3.5.4", colorprofile.ANSI256, colorprofile.TrueColor},
		{"xterm.js(5.6.0)", colorprofile.ANSI256, colorprofile.TrueColor},
		{"unheard-of 1.0", colorprofile.ANSI256, colorprofile.ANSI256},
		{"kitty(0.36.4)", colorprofile.ASCII, colorprofile.ASCII}, // NO_COLOR
	} {
		c := Console{Profile: test.from}
		c.SetName(test.name)
		if c.Profile != test.want {
			t.Errorf("%s has %v", test.name, c.Profile)
		}
	}
}
