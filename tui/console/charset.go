package console

import (
	"cmp"
	"os"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/colorprofile"

	"conduit/internal/glyph"
)

// This file reduces characters and colours to those that a terminal has.

// takesOnlyASCII reports whether the locale or the terminal's type rules UTF-8 out. A
// locale that is not set, as in most containers, does not.
func takesOnlyASCII() bool {
	locale := strings.ToLower(cmp.Or(os.Getenv("LC_ALL"), os.Getenv("LC_CTYPE"), os.Getenv("LANG")))
	_, charset, _ := strings.Cut(locale, ".")
	isVT, _ := regexp.MatchString(`^vt\d`, os.Getenv("TERM"))
	return isVT || locale == "c" || locale == "posix" || charset != "" && !strings.HasPrefix(charset, "utf")
}

// lookalikes has each ASCII character, followed by those that it stands for.
var lookalikes = []string{
	"-─━═╌┄–—−", "|│┃║╎┆▏▎▍▌▐╷╿", ">▸▶►›»→↳↪⇥❯➤⏵≥", "<◂◀‹«←↵↶≤", "^↑▲▴", "v↓▼▾✓✔☑", "x✗✘×✕", "!⚠⚑◆◇",
	"*●•◉✻✦★", "o○◌◯□☐◐◑◒◓", ".·…⋯", "#█▓▒░■", `"“”`, "'‘’", " \u00a0", "=≡‖⇄", ":⋮", "~♪", "(☾",
}

// asciiFor stands in for a character.
func asciiFor(r rune) byte {
	if r < utf8.RuneSelf {
		return byte(r)
	}
	for _, group := range lookalikes {
		if strings.ContainsRune(group, r) {
			return group[0]
		}
	}
	switch {
	case r >= '␀' && r <= '␡':
		return '^' // a control that is shown as text
	case r >= '─' && r <= '╿':
		return '+'
	}
	return '?'
}

// palette reduces colours to a profile.
type palette struct {
	profile colorprofile.Profile
	reduced map[glyph.Color]glyph.Color
}

func (p *palette) reduce(s glyph.Style) glyph.Style {
	if p.profile != colorprofile.TrueColor {
		s.Fg = p.color(s.Fg)
		s.Bg = p.color(s.Bg)
		s.UnderlineColor = p.color(s.UnderlineColor)
		if p.profile < colorprofile.ANSI256 {
			s.UnderlineColor = 0 // it has no form for the 16 colours
		}
	}
	return s
}

func (p *palette) color(c glyph.Color) glyph.Color {
	const maxRemembered = 4096
	if c == 0 || p.profile <= colorprofile.ASCII {
		return 0
	}
	reduced, known := p.reduced[c]
	if !known {
		if p.reduced == nil || len(p.reduced) >= maxRemembered {
			p.reduced = map[glyph.Color]glyph.Color{}
		}
		reduced = glyph.ColorOf(p.profile.Convert(c.Value()))
		p.reduced[c] = reduced
	}
	return reduced
}
