package console

import (
	"slices"
	"unicode"

	uv "github.com/charmbracelet/ultraviolet"
)

// usKeys are the keys of a US keyboard that other layouts put letters on.
const usKeys = "qwertyuiop[]asdfghjkl;'zxcvbnm,."

// standardLayouts have a letter, or a space for none, for each of usKeys.
var standardLayouts = [...]string{
	"йцукенгшщзхъфывапролджэячсмитьбю", // Russian
	"           ї і        є",          // where Ukrainian differs
	"ㅂㅈㄷㄱㅅㅛㅕㅑㅐㅔ  ㅁㄴㅇㄹㅎㅗㅓㅏㅣ  ㅋㅌㅊㅍㅠㅜㅡ",   // Korean
	" ςερτυθιοπ  ασδφγηξκλ  ζχψωβνμ",   // Greek
}

// standardBase returns the US key under a letter of a standard layout, or 0.
func standardBase(letter rune) rune {
	for _, letters := range standardLayouts {
		if i := slices.Index([]rune(letters), unicode.ToLower(letter)); i >= 0 {
			return rune(usKeys[i])
		}
	}
	return 0
}

// keyLayout finds the US key under each key of a non-Latin keyboard. A terminal names it
// only in the kitty protocol, and only for a shortcut.
type keyLayout int

// What the latest Cyrillic shortcut has shown. Phonetic layouts, and the Serbian one, have
// the same letters as the Russian one in other places.
const (
	unknownCyrillic keyLayout = iota
	standardCyrillic
	otherCyrillic
)

// withBase returns the key with its BaseCode, if that can be known.
func (l *keyLayout) withBase(key uv.KeyPressEvent) uv.KeyPressEvent {
	if key.BaseCode != 0 && key.ShiftedCode == key.BaseCode {
		key.ShiftedCode = 0 // ultraviolet writes the base key over it
	}
	if key.Code <= unicode.MaxASCII || !unicode.IsLetter(key.Code) {
		return key
	}
	base := standardBase(key.Code)
	switch cyrillic := unicode.Is(unicode.Cyrillic, key.Code); {
	case key.BaseCode != 0 && cyrillic && key.BaseCode == base:
		*l = standardCyrillic
	case key.BaseCode != 0 && cyrillic:
		*l = otherCyrillic
	case key.BaseCode != 0, cyrillic && *l == otherCyrillic:
	case cyrillic && *l == unknownCyrillic && base == 'y' && key.Text != "":
		// On the other layouts this letter is on the N key, and a no must not approve.
	default:
		key.BaseCode = base
	}
	return key
}
