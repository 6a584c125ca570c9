package vterm

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
)

func TestClearingKeepsTheScreenInHistory(t *testing.T) {
	const shell, clearScreen = "1\r\n2\r\n3\r\n4\r\n$", "\x1b[H\x1b[2J"
	frame := func(text string) string { return "\x1b[?2026h" + clearScreen + text + "\x1b[?2026l" }
	for name, c := range map[string]struct{ output, want string }{
		"home and 2J":              {shell + clearScreen + "$", "1 2 3 4 $ $"},
		"home and J":               {shell + "\x1b[H\x1b[J$", "1 2 3 4 $ $"},
		"J after stepping up":      {"box\r\nhint\r\x1b[A\x1b[Jnew", "new"},
		"J from lower down":        {shell + "\x1b[2H\x1b[J", "1 2 3"},
		"twice":                    {"a" + clearScreen + clearScreen + "b" + clearScreen + "c", "a b c"},
		"with 3J":                  {shell + clearScreen + "\x1b[3J$", "$"},
		"alternate screen":         {"a\x1b[?1049hb" + clearScreen + "\x1b[?1049l", "a"},
		"synchronized frames":      {"$" + frame("a") + frame("b") + frame("c"), "$ c"},
		"frames with no cursor":    {"$\x1b[?25l" + clearScreen + "a" + clearScreen + "b", "$ b"},
		"a shell after frames":     {frame("a") + frame("b") + "\x1b[?2004h\r\n$" + frame("c"), "b $ c"},
		"a shell hides its cursor": {"a\x1b[?25l" + clearScreen + "\x1b[?25hb\x1b[?25l" + clearScreen + "c", "a b c"},
	} {
		t.Run(name, func(t *testing.T) {
			equal(t, "text", strings.TrimSpace(strings.Join(run(5, 3, c.output).Text(true), " ")), c.want)
		})
	}
}

func TestClearingReportsNoLineAsScrolled(t *testing.T) {
	term := run(5, 3, "1\r\n2\r\n3456789\x1b[H\x1b[2Jnew")
	lines, _ := term.Lines()
	equal(t, "scrolled", term.scrolled, []string{"1"})
	equal(t, "lines", lines, []string{"new", "", ""})
	term.Resize(10, 1)
	equal(t, "text", term.Text(true), []string{"1", "2", "3456789", "new"})
}

func TestHistoryLimit(t *testing.T) {
	for _, limit := range []int{0, 7, 2 * historyLines} {
		lines, output := numbered(limit + 100)
		term := New(80, 5)
		term.SetHistoryLimit(limit)
		term.feed("\x1bc" + output)
		equal(t, "text", must(Restore(term.Snapshot())).Text(true), lines[len(lines)-limit-5:])
	}
}

var linked = regexp.MustCompile("\x1b]8;(id=\\w+);([^\x1b]+)\x1b\\\\(.*?)\x1b]8;;")

func TestURLThatWrapsIsOneLink(t *testing.T) {
	const url = "https://example.com/a?b=c"
	for name, c := range map[string]struct{ output, target, text string }{
		"in a sentence":     {"see " + url + ", then", url, url},
		"in brackets":       {"[a](" + url + ")", url, url},
		"with brackets":     {url + "_(d).", url + "_(d)", url + "_(d)"},
		"coloured":          {"https://\x1b[31mexample.com/a?b=c", url, url},
		"wide letters":      {"http://a.b/日本語。", "http://a.b/%E6%97%A5%E6%9C%AC%E8%AA%9E", "http://a.b/日本語"},
		"partly scrolled":   {url + "\r\n\n\n", url, url[20:]},
		"on one row":        {"http://a b and more", "", ""},
		"no URL":            {"javascript://example.com", "", ""},
		"the program's own": {"\x1b]8;id=own;http://other\a" + url, "http://other", url},
	} {
		t.Run(name, func(t *testing.T) {
			term := run(10, 4, c.output)
			rows := term.Rows()
			links := linked.FindAllStringSubmatch(strings.Join(rows, "\n"), -1)
			var text strings.Builder
			for _, link := range links {
				equal(t, "link", link[1:3], []string{links[0][1], c.target})
				text.WriteString(styling.ReplaceAllString(link[3], ""))
			}
			equal(t, "linked text", text.String(), c.text)

			term.feed("\r\n\n\n\n")
			history := fmt.Sprint(term.Scrollback())
			for _, link := range links {
				if !strings.Contains(history, link[0]) {
					t.Errorf("history %q lacks %q", history, link[0])
				}
			}
		})
	}
}

func TestNotices(t *testing.T) {
	for sequence, want := range map[string]string{
		"9;done; 3 left": "done; 3 left", "9;3 tests fail": "3 tests fail", "9;a\u202eb": "ab",
		"777;notify;Build;a;b": "Build: a;b", "777;notify;Build": "Build", "777;notify;;done": "done",
		"9;4;1;50": "", "9;4": "", "9;9;/home": "", "9;": "", "777;preexec": "",
	} {
		var got string
		term := New(10, 2)
		term.SetHandler(Handler{Notice: func(text string) { got = text }})
		term.feed("\x1b]" + sequence + "\a")
		equal(t, sequence, got, want)
	}
}
