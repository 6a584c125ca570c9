package project

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

const maxName = 40

func nameRune(r rune) bool {
	return unicode.IsLetter(r) || wordRune(r) || strings.ContainsRune("._-", r)
}

// wordRune is what can be seen of a word in any script. Many write their vowels as marks.
func wordRune(r rune) bool {
	return unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mn, unicode.Mc) &&
		!unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// fillers are the English words that say nothing of a task.
const fillers = " a an the please can could would you your i im id we me us my our it its this that these those " +
	"to of in on at for from with and or so is are be there all some any want need like lets hi hey hello "

// NameFromText makes a name of the first telling words of a prompt or a branch, at most
// so many cells wide. It is fit for a branch too. It is empty if there is no such word.
func NameFromText(text string, cells int) string {
	const maxWords, maxRead = 3, 400
	var words []string
	for field := range strings.FieldsSeq(strings.ToLower(truncate(text, maxRead))) {
		field = strings.NewReplacer("'", "", "’", "").Replace(path.Base(field)) // of a path or a URL, only its end
		for word := range strings.FieldsFuncSeq(field, func(r rune) bool { return !wordRune(r) }) {
			word = strings.TrimLeftFunc(word, unicode.IsMark)
			if word == "" || strings.Contains(fillers, " "+word+" ") {
				continue
			}
			if len(words) == maxWords || len(words) > 0 && ansi.StringWidth(strings.Join(words, "-")+"-"+word) > cells {
				return strings.Join(words, "-")
			}
			words = append(words, ansi.Truncate(word, cells, ""))
		}
	}
	return strings.Join(words, "-")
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
