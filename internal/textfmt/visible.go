// Package textfmt words amounts and lists for people, and makes untrusted text safe to show.
package textfmt

import (
	"fmt"
	"strings"
	"unicode"
)

// Visible rewrites text so that showing it moves no cursor and hides nothing.
// Control characters become their pictures (␛), and invisible or
// direction-changing ones their code points (<U+202E>). Newlines are kept, and
// a tab is an arrow and a space.
func Visible(text string) string {
	var b strings.Builder
	previous := rune(0)
	for _, r := range text {
		switch {
		case r == '\n':
			b.WriteRune(r)
		case r == '\t':
			b.WriteString("⇥ ")
		case r < ' ':
			b.WriteRune('␀' + r)
		case r == unicode.MaxASCII:
			b.WriteRune('␡')
		case invisible(r) && !joinsEmoji(previous, r):
			fmt.Fprintf(&b, "<U+%04X>", r)
		default:
			b.WriteRune(r)
		}
		previous = r
	}
	return b.String()
}

// VisibleLine is Visible for a place that has one row.
func VisibleLine(text string) string {
	return strings.ReplaceAll(Visible(text), "\n", " ↵ ")
}

func invisible(r rune) bool {
	return r > unicode.MaxASCII && unicode.In(r,
		unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp,
		unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// joinsEmoji reports whether r is a joiner or selector doing its ordinary job.
func joinsEmoji(previous, r rune) bool {
	const joiner, emojiStyle = '\u200d', '\ufe0f'
	pictorial := previous > unicode.MaxLatin1 && unicode.In(previous, unicode.So, unicode.Sk)
	return r == emojiStyle && pictorial || r == joiner && (pictorial || previous == emojiStyle)
}

// VisibleCode is Visible for a line of source, whose tabs become tab.
func VisibleCode(line, tab string) string {
	parts := strings.Split(line, "\t")
	for i, part := range parts {
		parts[i] = Visible(part)
	}
	return strings.Join(parts, tab)
}
