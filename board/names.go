package board

import (
	"crypto/rand"
	"path/filepath"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Slug makes a title fit for a file name.
func Slug(title string) string {
	plain := strings.Map(func(r rune) rune {
		if r >= 0x300 && r <= 0x36f { // combining accents
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(title))
	words := strings.FieldsFunc(plain, func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	if len(words) == 0 {
		return "card"
	}
	return strings.Join(words, "-")
}

func randomWord() string { return strings.ToLower(rand.Text()[:6]) }

func blank(text string) bool { return strings.TrimSpace(text) == "" }

func plainName(name string) bool {
	return filepath.IsLocal(name) && name != "." && filepath.Base(name) == name
}
