package project

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"
)

const maxName = 40

func nameRune(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("._-", r)
}

// CheckName refuses a name, of a project or an agent, that is taken or could be
// mistaken for a flag, a path or a command.
func CheckName(name string, taken func(string) bool) error {
	switch {
	case name == "" || name != nameFrom(name):
		return fmt.Errorf("%q cannot be a name: use up to %d letters, digits, dots, dashes and underscores, and start with neither dot nor dash", name, maxName)
	case taken(name):
		return fmt.Errorf("the name %q is taken; choose another", name)
	}
	return nil
}

// FreeName returns the first of base, base-2, base-3 that is not taken.
func FreeName(base string, taken func(string) bool) string {
	name := nameFrom(base)
	for n := 2; taken(name); n++ {
		suffix := fmt.Sprint("-", n)
		name = truncate(nameFrom(base), maxName-len(suffix)) + suffix
	}
	return name
}

func nameFrom(text string) string {
	name := strings.Map(func(r rune) rune {
		if nameRune(r) {
			return r
		}
		return '-'
	}, text)
	return cmp.Or(truncate(strings.TrimLeft(name, ".-"), maxName), "unnamed")
}

func truncate(text string, runes int) string {
	if utf8.RuneCountInString(text) <= runes {
		return text
	}
	return string([]rune(text)[:runes])
}

// NameOf is what the project at root is called by default.
func NameOf(root string) string {
	return strings.TrimSuffix(filepath.Base(root), ".git")
}

// IDOf derives a project's ID from its root, so that what is stored for it is
// found again when it is removed and added.
func IDOf(root string) string {
	sum := sha256.Sum256([]byte(root))
	return fmt.Sprintf("%x", sum[:6])
}
