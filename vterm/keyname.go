package vterm

import (
	"strings"
	"unicode"
	"unicode/utf8"

	uv "github.com/charmbracelet/ultraviolet"
)

var keyNames = map[string]rune{
	"enter": uv.KeyEnter, "escape": uv.KeyEscape, "esc": uv.KeyEscape, "space": uv.KeySpace,
	"tab": uv.KeyTab, "btab": uv.KeyTab, "bspace": uv.KeyBackspace, "backspace": uv.KeyBackspace,
	"up": uv.KeyUp, "down": uv.KeyDown, "left": uv.KeyLeft, "right": uv.KeyRight,
	"home": uv.KeyHome, "end": uv.KeyEnd,
	"ic": uv.KeyInsert, "insert": uv.KeyInsert, "dc": uv.KeyDelete, "delete": uv.KeyDelete,
	"ppage": uv.KeyPgUp, "pageup": uv.KeyPgUp, "pgup": uv.KeyPgUp,
	"npage": uv.KeyPgDown, "pagedown": uv.KeyPgDown, "pgdn": uv.KeyPgDown,
	"f1": uv.KeyF1, "f2": uv.KeyF2, "f3": uv.KeyF3, "f4": uv.KeyF4, "f5": uv.KeyF5, "f6": uv.KeyF6,
	"f7": uv.KeyF7, "f8": uv.KeyF8, "f9": uv.KeyF9, "f10": uv.KeyF10, "f11": uv.KeyF11, "f12": uv.KeyF12,
}

var modifierNames = map[string]uv.KeyMod{"c": uv.ModCtrl, "m": uv.ModAlt, "s": uv.ModShift}

// ParseKey reads a key as tmux's send-keys names it, in any case: Enter, C-c,
// ^C, M-x, S-Enter, BTab, F5. It reports false for literal text, which a
// single character without a modifier is.
func ParseKey(name string) (uv.Key, bool) {
	var k uv.Key
	if len(name) == 2 && name[0] == '^' {
		name = "C-" + name[1:]
	}
	for len(name) > 2 && name[1] == '-' {
		mod, ok := modifierNames[strings.ToLower(name[:1])]
		if !ok {
			return uv.Key{}, false
		}
		k.Mod |= mod
		name = name[2:]
	}
	if strings.EqualFold(name, "btab") {
		k.Mod |= uv.ModShift
	}
	char, size := utf8.DecodeRuneInString(name)
	switch code, named := keyNames[strings.ToLower(name)]; {
	case named:
		k.Code = code
	case k.Mod == 0 || size != len(name) || char == utf8.RuneError || !unicode.IsPrint(char):
		return uv.Key{}, false
	default:
		k.Code = unicode.ToLower(char)
		if k.Code != char && !k.Mod.Contains(uv.ModCtrl) {
			k.Mod |= uv.ModShift // M-X is shifted, but C-C is C-c
		}
	}
	if isText(k) && k.Code <= unicode.MaxRune {
		k.Text = string(shifted(k))
	}
	return k, true
}
