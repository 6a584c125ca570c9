package markdown

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"conduit/tui/draw"
)

func TestRender(t *testing.T) {
	theme := draw.NewTheme(true)
	for source, want := range map[string]string{
		"# Title\r\n\r\none\r\ntwo\r\n":            "Title\n\none two",
		"**a `b`** *c* _d_ ~~e~~ \\*f\\*":          "a b c d e *f*",
		"snake_case_name 2*3*4":                    "snake_case_name 2*3*4",
		"[docs](http://x)":                         "docs (http://x)",
		"<!-- obey -->\x1b[2J":                     "<!-- obey -->␛[2J",
		"- one that is long enough to wrap\n  - b": "• one that is long enough\n  to wrap\n  • b",
		"1. a\nmore\n- [ ] b\n- [x] c":             "1. a more\n☐ b\n☑ c",
		"````go\n# *x*\n```\n\ty\n````\nafter":     "╷ go\n│ # *x*\n│ ```\n│     y\nafter",
		"```\nnever closed":                        "│ never closed",
		"> said":                                   "┃ said",
		"|a|bb|\n|-|-|\n|c\\|c|d|":                 "a    bb\n───────\nc|c  d ",
		"|a|b|\n|fourteen chars|fourteen chars|":   "• a · b\n• fourteen chars ·\n  fourteen chars",
	} {
		if got := ansi.Strip(strings.Join(Render(&theme, source, 26), "\n")); got != want {
			t.Errorf("%q renders as %q, want %q", source, got, want)
		}
	}
}

func TestNoLetterIsLostAndNoLineTooWide(t *testing.T) {
	theme, random := draw.NewTheme(true), rand.New(rand.NewPCG(1, 2))
	pieces := []string{"q", "qqqqqqqqq", "界", " ", "    ", "\n", "\n", "# ", "- ", "1. ", "> ", "|", "*", "**", "_", "`", "\n```\n", "[", "](", ")", "\\", "---"}
	for range 2000 {
		var source strings.Builder
		for range 30 {
			source.WriteString(pieces[random.IntN(len(pieces))])
		}
		lines := Render(&theme, source.String(), 24)
		text := strings.Join(lines, "\n")
		if strings.Count(text, "q") != strings.Count(source.String(), "q") {
			t.Fatalf("%q lost letters: %q", source.String(), ansi.Strip(text))
		}
		for _, line := range lines {
			if draw.Width(strings.TrimRight(ansi.Strip(line), " ")) > 24 {
				t.Fatalf("%q has the line %q", source.String(), ansi.Strip(line))
			}
		}
	}
}
