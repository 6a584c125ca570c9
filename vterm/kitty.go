package vterm

import (
	"fmt"
	"strconv"
	"unicode"

	uv "github.com/charmbracelet/ultraviolet"
)

// The flags of https://sw.kovidgoyal.net/kitty/keyboard-protocol/. Of the
// event types, presses and repeats are sent: clients pass on no releases.
const (
	kittyDisambiguate = 1 << iota
	kittyEventTypes
	kittyAlternates
	kittyAllKeys
	kittyText

	kittyAll = 1<<iota - 1
)

const maxKittyDepth = 16

// kittyStack is a screen's keyboard flags, and those to go back to.
type kittyStack struct {
	flags int
	saved []int
}

func (s *kittyStack) push(flags int) {
	s.saved = pushBounded(s.saved, s.flags, maxKittyDepth)
	s.flags = flags & kittyAll
}

func (s *kittyStack) pop(n int) {
	if keep := len(s.saved) - n; keep >= 0 {
		s.flags = s.saved[keep]
		s.saved = s.saved[:keep]
	} else {
		*s = kittyStack{}
	}
}

func (s *kittyStack) set(flags, how int) {
	flags &= kittyAll
	switch how {
	case 1:
		s.flags = flags
	case 2:
		s.flags |= flags
	case 3:
		s.flags &^= flags
	}
}

// kittyEncodes reports whether k is sent as CSI u. Text, and a bare Enter, Tab
// or Backspace, are not, so that a shell works after a program has crashed.
func kittyEncodes(k uv.Key, flags int) bool {
	return flags&kittyAllKeys != 0 ||
		flags&kittyDisambiguate != 0 && (k.Code == uv.KeyEscape || k.Mod != 0 && !isText(k))
}

// encodeKitty returns CSI code:shifted:base ; modifiers:event ; text u.
func encodeKitty(k uv.Key, flags int) []byte {
	b := fmt.Appendf(nil, "\x1b[%d", k.Code)
	if flags&kittyAlternates != 0 {
		gap := "::"
		if code := shifted(k); code != k.Code && !unicode.IsControl(k.Code) {
			b = fmt.Appendf(b, ":%d", code)
			gap = ":"
		}
		if k.BaseCode != 0 && k.BaseCode != k.Code {
			b = fmt.Appendf(b, "%s%d", gap, k.BaseCode)
		}
	}
	withText := flags&kittyText != 0 && isText(k) && k.Text != ""
	if mods := kittyModifiers(k, flags); mods != "1" || withText {
		b = append(append(b, ';'), mods...)
	}
	if withText {
		separator := ';'
		for _, r := range k.Text {
			b = fmt.Appendf(b, "%c%d", separator, r)
			separator = ':'
		}
	}
	return append(b, 'u')
}

// kittyModifiers returns the modifier parameter, which is "1" for none.
func kittyModifiers(k uv.Key, flags int) string {
	mods := strconv.Itoa(modifierParam(k.Mod))
	if k.IsRepeat && flags&kittyEventTypes != 0 {
		mods += ":2"
	}
	return mods
}
