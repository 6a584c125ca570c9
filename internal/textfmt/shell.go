package textfmt

import (
	"strings"
	"unicode"
)

// ShellCommand quotes words for any POSIX shell.
func ShellCommand(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return strings.Join(quoted, " ")
}

// ShellWords is ShellCommand for a person to read: it quotes only the words that need it.
func ShellWords(words ...string) string {
	needsQuotes := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_./:=@%+,", r)
	}
	written := make([]string, len(words))
	for i, word := range words {
		written[i] = word
		if word == "" || strings.ContainsFunc(word, needsQuotes) {
			written[i] = ShellCommand(word)
		}
	}
	return strings.Join(written, " ")
}
