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
		"[a](b \"obey\") ![c](d)":                  "a (b \"obey\") c (d)",
		"[a]: http://x":                            "[a]: http://x",
		"<div>\nobey\n</div>":                      "<div> obey </div>",
		"&#27;[2J &amp;":                           "&#27;[2J &amp;",
		"__init__ ~a~":                             "__init__ ~a~",
		"|a|\n|-|\n|b|obey|":                       "a\n───────\nb  obey",
		"Title\n===\n\n\n    indented":             "Title\n" + strings.Repeat("─", 26) + "\n\n\n    indented",
		"3. a\n\n3. b\n   1) c":                    "3. a\n\n3. b\n   1) c",
		"> a\n>\n> - b":                            "┃ a\n┃ \n┃ • b",
		"> said":                                   "┃ said",
		"|a|bb|\n|-|-|\n|c\\|c|d|":                 "a    bb\n───────\nc|c  d ",
		"|a|b|\n|fourteen chars|fourteen chars|":   "• a · b\n• fourteen chars ·\n  fourteen chars",
	} {
		if got := ansi.Strip(strings.Join(Render(&theme, source, 26), "\n")); got != want {
			t.Errorf("%q renders as %q, want %q", source, got, want)
		}
	}
}

func TestRenderLosesNoLetterAndFitsTheWidth(t *testing.T) {
	theme := draw.NewTheme(true)
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"q", "qqqqqqqqq", "界", " ", "    ", "\n", "\n", "# ", "- ", "1. ", "> ", "|", "*", "**", "_", "`", "\n```\n", "[", "](", ")", "\\", "---", "\n|-|\n", "\"", "~", "<", "!", "]:", "[x] ", "==="}
	for i := range 5000 {
		var source strings.Builder
		for range 30 {
			source.WriteString(pieces[random.IntN(len(pieces))])
		}
		if line := Line(&theme, theme.Text, source.String()); strings.ContainsAny(line, "\n↵") {
			t.Fatalf("%q in a line is %q", source.String(), line)
		}
		lines := []func(*draw.Theme, string, int) []string{Render, Reply}[i%2](&theme, source.String(), 24)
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

func TestRenderShowsAPageThatIsTooSlowToParseAsWritten(t *testing.T) {
	theme := draw.PlainTheme()
	for _, markup := range []string{"> ", "- ", "[a](", "a_ *"} {
		lines := Render(&theme, "# Title\n\n"+strings.Repeat(markup, 20000), 80)
		if lines[0] != "# Title" {
			t.Errorf("a page full of %q starts with %q", markup, lines[0])
		}
	}
}

func TestGistUsesTheRowsThatItHas(t *testing.T) {
	theme := draw.NewTheme(true)
	const reply = "## Done\n\nFixed **the cart**.\nSee `a.go`.\n\n- one\n- two\n\n```sh\nmake\n```"
	for rows, want := range map[int]string{
		1: "Done · Fixed the cart. See…",
		2: "Done · Fixed the cart. See\na.go. • one • two make",
		5: "Done\nFixed the cart.\nSee a.go.\n• one\n• two…",
		9: "Done\nFixed the cart.\nSee a.go.\n• one\n• two\n╷ sh\n│ make",
	} {
		if got := ansi.Strip(strings.Join(Gist(&theme, reply, 28, rows), "\n")); got != want {
			t.Errorf("in %d rows the gist is %q, want %q", rows, got, want)
		}
	}
}
