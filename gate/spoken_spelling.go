package gate

import (
	"slices"
	"strings"
	"unicode"
)

// maxSpokenText is as many characters as a listener can be asked to follow.
const maxSpokenText = 200

var symbolNames = map[rune]string{
	' ': "space", '\n': "newline", '\t': "tab", '!': "exclamation", '"': "double quote", '#': "hash", '$': "dollar",
	'%': "percent", '&': "ampersand", '\'': "single quote", '(': "open paren", ')': "close paren", '*': "star",
	'+': "plus", ',': "comma", '-': "dash", '.': "dot", '/': "slash", ':': "colon", ';': "semicolon",
	'<': "less than", '=': "equals", '>': "greater than", '?': "question mark", '@': "at sign", '[': "open bracket",
	'\\': "backslash", ']': "close bracket", '^': "caret", '_': "underscore", '`': "backtick", '{': "open brace",
	'|': "pipe", '}': "close brace", '~': "tilde",
}

// numberNames are indexed by their value.
var numberNames = strings.Fields(`zero one two three four five six seven eight nine ten eleven twelve
	thirteen fourteen fifteen sixteen seventeen eighteen nineteen twenty`)

const digitCount = 10

// spell names every symbol, space and capital, so that "rm -rf / tmp" cannot pass
// for "rm -rf /tmp". Prose keeps its words as they are. Only ASCII can be spelt.
func spell(text string, prose bool) (spelt string, ok bool) {
	var parts []string
	for at := 0; at < len(text); {
		c := rune(text[at])
		word := text[at : len(text)-len(strings.TrimLeftFunc(text[at:], isLetter))]
		switch {
		case word != "" && prose:
			parts = append(parts, word)
		case word != "":
			isFlag := strings.HasSuffix(text[:at], " -")
			parts = append(parts, spellWord(word, isFlag))
		case '0' <= c && c <= '9':
			parts = append(parts, numberNames[c-'0'])
		case symbolNames[c] == "":
			return "", false
		case c != ' ' || !prose || !betweenWords(text, at):
			parts = append(parts, symbolNames[c])
		}
		at += max(len(word), 1)
	}
	if prose {
		return strings.Join(parts, " "), true
	}
	return strings.Join(parts, ", "), true
}

func isLetter(r rune) bool { return r < unicode.MaxASCII && unicode.IsLetter(r) }

func betweenWords(text string, at int) bool {
	return at > 0 && at+1 < len(text) && isLetter(rune(text[at+1])) && (isLetter(rune(text[at-1])) || text[at-1] == ',')
}

// spellWord goes letter by letter through a word that has capitals or no vowel, or
// that sounds like the name of a symbol.
func spellWord(word string, isFlag bool) string {
	if !isFlag && word == strings.ToLower(word) && strings.ContainsAny(word, "aeiouy") && !isName(word) {
		return word
	}
	var letters []string
	for _, r := range word {
		if unicode.IsUpper(r) {
			letters = append(letters, "capital")
		}
		letters = append(letters, string(unicode.ToUpper(r)))
	}
	return strings.Join(letters, " ")
}

func isName(word string) bool {
	for _, name := range symbolNames {
		if word == strings.ReplaceAll(name, " ", "") {
			return true
		}
	}
	return word == "capital" || slices.Contains(numberNames[:digitCount], word)
}

// sound is text without what cannot be heard: case, spacing and punctuation.
func sound(text string) string {
	var b strings.Builder
	for _, r := range strings.ToLower(text) {
		if '0' <= r && r <= '9' {
			b.WriteString(numberNames[r-'0'])
		} else if unicode.IsLetter(r) {
			b.WriteRune(r)
		}
	}
	return b.String()
}
