package keymap

import (
	"strings"
	"unicode"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"
)

// Press returns the event that a key arrives as, so that a tap can stand for it.
func Press(name string) (press tea.KeyPressMsg, exists bool) {
	name, err := parseKey(name)
	if err != nil {
		return press, false
	}
	parts := keyName.FindStringSubmatch(name)
	for i, mod := range []tea.KeyMod{tea.ModCtrl, tea.ModAlt, tea.ModShift, tea.ModSuper} {
		if strings.Contains(parts[1], modifiers[i]) {
			press.Mod |= mod
		}
	}
	if isCharacter(parts[2]) {
		press.Code, _ = utf8.DecodeRuneInString(parts[2])
		if press.Mod == 0 {
			press.Text = parts[2]
		}
		return press, true
	}
	codes := []rune{tea.KeySpace, tea.KeyEnter, tea.KeyTab, tea.KeyEscape, tea.KeyBackspace}
	for code := tea.KeyUp; code <= tea.KeyF12; code++ {
		codes = append(codes, code)
	}
	for _, press.Code = range codes {
		if press.String() == name {
			return press, true
		}
	}
	return press, false
}

// Pressed returns what a key press does in mode, or "". A letter of a non-Latin layout
// that has no action of its own does what the US key in its place does.
func (m *Map) Pressed(mode Mode, key tea.KeyPressMsg) Action {
	action := m.Action(mode, key.String())
	if action != "" || key.Text == "" || key.BaseCode == 0 || key.Code <= unicode.MaxASCII {
		return action
	}
	name := string(key.BaseCode)
	if key.Text != strings.ToLower(key.Text) {
		name = strings.NewReplacer("[", "{", "]", "}", ";", ":", "'", `"`, ",", "<", ".", ">").Replace(strings.ToUpper(name))
	}
	return m.Action(mode, name)
}
