package widget

import (
	"regexp"
	"strings"
	"unicode"
)

// SearchPattern matches words as they are typed. It ignores case unless they have a capital.
func SearchPattern(words string) *regexp.Regexp {
	flags := "(?i)"
	if strings.ContainsFunc(words, unicode.IsUpper) {
		flags = ""
	}
	return regexp.MustCompile(flags + regexp.QuoteMeta(words))
}
