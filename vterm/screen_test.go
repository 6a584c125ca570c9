package vterm

import (
	"fmt"
	"strings"
	"testing"
)

func TestRowStyles(t *testing.T) {
	const link, unlink = "\x1b]8;id=1;https://example.com/a\x1b\\", "\x1b]8;;\x1b\\"
	for name, c := range map[string]struct{ output, want string }{
		"plain":                 {"a b  ", "a b"},
		"basic":                 {"\x1b[1;31ma\x1b[0;97;104mb\x1b[mc", "\x1b[1;31ma\x1b[0;97;104mb\x1b[mc"},
		"indexed stays indexed": {"\x1b[38;5;1;48:5:200ma", "\x1b[38;5;1;48;5;200ma\x1b[m"},
		"true colour":           {"\x1b[38:2::1:2:3;48;2;0;0;0ma", "\x1b[38;2;1;2;3;48;2;0;0;0ma\x1b[m"},
		"colour out of range":   {"\x1b[38;2;300;0;0;1ma", "\x1b[1ma\x1b[m"},
		"every attribute":       {"\x1b[1;2;3;4;5;7;8;9;53ma\x1b[22;23;24;25;27;28;29;55mb", "\x1b[1;2;3;5;7;8;9;4;53ma\x1b[mb"},
		"underlines":            {"\x1b[21ma\x1b[4:3;58:2:9:8:7mb\x1b[4:5;59mc\x1b[4:0md", "\x1b[4:2ma\x1b[0;4:3;58;2;9;8;7mb\x1b[0;4:5mc\x1b[md"},
		"not an SGR":            {"\x1b[31ma\x1b[>4;2mb\x1b[?4mc\x1b[0%md", "\x1b[31mabcd\x1b[m"},
		"link":                  {link + "a\x1b[mb" + unlink + "c", link + "ab" + unlink + "c"},
		"link left open":        {link + "\x1b[1ma", link + "\x1b[1ma" + unlink + "\x1b[m"},
		"link with controls":    {"\x1b]8;;a\x7f\u009c\nb\aa", "\x1b]8;;a%7F%C2%9Cb\x1b\\a" + unlink},
		"erase keeps only bg":   {"a\x1b[4;31;44m\x1b[K", "a\x1b[44m     \x1b[m"},
		"delete brings in bg":   {"abc\r\x1b[44m\x1b[2P", "c   \x1b[44m  \x1b[m"},
		"scroll brings in bg":   {"\x1b[44m\x1b[T", "\x1b[44m      \x1b[m"},
		"blanks after a style":  {"\x1b[31ma\x1b[m  ", "\x1b[31ma\x1b[m"},
		"edited in place":       {"\x1b[31mabc\x1b[32m\b\bX", "\x1b[31ma\x1b[0;32mX\x1b[0;31mc\x1b[m"},
		"saved pen":             {"\x1b[31m\x1b7\x1b[m\x1b8a", "\x1b[31ma\x1b[m"},
		"halves of two flags":   {"\x1b[3G🇪\r🇩", "🇩\x1b[m🇪"},
		"controls are dropped":  {"a\u009b\u202e\x00\x7fb\xff", "ab\ufffd"},
	} {
		t.Run(name, func(t *testing.T) { equal(t, "row", run(6, 2, c.output).Row(0), c.want) })
	}
}

func TestScreen(t *testing.T) {
	for name, c := range map[string]struct{ output, want string }{
		"origin mode":               {"\x1b[2;3r\x1b[?6ha\x1b[9;2Hb", "|a| b|"},
		"no autowrap":               {"\x1b[?7labcdefg", "abcdg|||"},
		"erase with a wrap pending": {"abcde\x1b[Kf", "abcde|f||"},
		"emoji widens at the edge":  {"abcd⚠\ufe0fx", "abcd|⚠\ufe0fx||"},
		"mark joins in mid row":     {"abc\re\u0301", "e\u0301bc|||"},
		"flags pair up":             {"🇩🇪🇫🇷x", "🇩🇪🇫🇷x|||"},
		"insert splits a wide":      {"a日本\r\x1b[@", " a日|||"},
		"delete splits a wide":      {"日本x\x1b[2G\x1b[2P", "  x|||"},
		"tab stops":                 {"\x1b[3G\x1bH\r\ta\x1b[Zb\x1b[3g\r\tc", "  b c|||"},
		"shift out":                 {"\x1b)0\x0eq\x0fq", "─q|||"},
		"huge counts":               {"a\x1b[99999999999999999999I\x1b[-5@b\x1b[99999b", "a   b|bbbbb||"},
		"cancelled sequence":        {"\x1b[3\x18a\x1b]0;t\x1ab", "ab|||"},
		"reset":                     {"a\x1b[?1049h\x1b[2;3r\x1b(0\x1bcq", "q|||"},
		"overlong CSI":              {"\x1b[" + strings.Repeat("1;", 500) + "Ha", "a|||"},
	} {
		t.Run(name, func(t *testing.T) {
			equal(t, "screen", strings.Join(run(5, 4, c.output).Text(false), "|"), c.want)
		})
	}
}

func numbered(n int) (lines []string, output string) {
	for i := range n {
		lines = append(lines, fmt.Sprint("line ", i, strings.Repeat("x", i%30)))
	}
	return lines, strings.Join(lines, "\r\n")
}

func TestEachLineIsSeenOnce(t *testing.T) {
	want, output := numbered(200)
	for name, setup := range map[string]string{"main": "", "alternate": "\x1b[?1049h", "region": "\x1b[3;5r\x1b[3H"} {
		t.Run(name, func(t *testing.T) {
			term := run(9, 5, setup+output)
			lines, cursor := term.Lines()
			equal(t, "cursor's line", lines[cursor], want[len(want)-1])
			if name == "region" {
				lines = lines[2:]
			}
			equal(t, "lines", append(term.scrolled, lines...), want)
		})
	}
	t.Run("resized", func(t *testing.T) {
		term := run(9, 5, "")
		rng := seeded(1)
		for _, b := range []byte(strings.ReplaceAll(output, " ", "_")) {
			term.feed(string(b))
			if b > ' ' && rng.IntN(20) == 0 {
				term.Resize(1+rng.IntN(40), 1+rng.IntN(12))
			}
		}
		lines, cursor := term.Lines()
		got := strings.Join(append(term.scrolled, lines[:cursor+1]...), "\r\n")
		equal(t, "lines", strings.ReplaceAll(got, "_", " "), output)
	})
}

func TestHistoryKeepsTheNewestLines(t *testing.T) {
	lines, output := numbered(3 * historyLines)
	equal(t, "text", run(80, 5, output).Text(true), lines[len(lines)-historyLines-5:])
}

func TestShrinkingAndGrowingLosesNothing(t *testing.T) {
	_, output := numbered(40)
	term := run(30, 8, output+"\r\n\x1b[1;32m日本語 👩‍💻\x1b[m $ ")
	before := term.Scrollback()
	cursor := term.Cursor()
	for _, size := range [][2]int{{7, 3}, {1, 1}, {100, 20}, {30, 8}} {
		term.Resize(size[0], size[1])
	}
	equal(t, "scrollback", term.Scrollback(), before)
	equal(t, "cursor", term.Cursor(), cursor)
}

func TestMainScreenReflowsBehindTheAlternate(t *testing.T) {
	term := run(10, 4, "0123456789abc\r\n$ \x1b[?1049h\x1b[Heditor text")
	term.Resize(5, 4)
	equal(t, "alternate", term.Scrollback(), []Row{{Text: "edito"}, {Text: "t"}, {}, {}})
	term.feed("\x1b[?1049lx")
	equal(t, "main", term.Scrollback(), []Row{{Text: "01234", Wrapped: true}, {Text: "56789", Wrapped: true}, {Text: "abc"}, {Text: "$ x"}})
}

func TestMemoryIsBounded(t *testing.T) {
	t.Run("size", func(t *testing.T) {
		cols, rows := New(-1, 5000).Size()
		equal(t, "size", [2]int{cols, rows}, [2]int{1, maxSize})
	})
	t.Run("one endless line", func(t *testing.T) {
		term := New(100, 5)
		term.feed(strings.Repeat("x", 2*historyBytes))
		if lines, _ := term.Lines(); term.history.bytes > historyBytes || len(lines[0]) > maxLine+500 {
			t.Errorf("history holds %d bytes, and the first line %d", term.history.bytes, len(lines[0]))
		}
	})
	t.Run("one endless string", func(t *testing.T) {
		term := run(10, 2, "\x1b]0;"+strings.Repeat("x", 2*maxString))
		equal(t, "bytes held", len(term.parser.pending), 0)
		term.feed("tail\aok")
		equal(t, "title and row", term.Title()+term.Row(0), "ok")
	})
	t.Run("endless styles", func(t *testing.T) {
		term := run(10, 2, "\x1b[1;35me\u0301\x1b[m...")
		for i := range 20_000 {
			term.feed(fmt.Sprintf("\x1b[2G\x1b[38;2;0;%d;%dmx", i>>8, i&0xff))
		}
		if n := len(term.grid.extras); n > 2000 {
			t.Errorf("%d cell extras are held", n)
		}
		equal(t, "row", term.Row(0), "\x1b[1;35me\u0301\x1b[0;38;2;0;78;31mx\x1b[m..")
	})
}

func TestFloodAllocatesNothing(t *testing.T) {
	for _, cols := range []int{120, 60} {
		term := New(cols, 40)
		log := colouredLog(2 * historyLines)
		term.SetHandler(Handler{Scrolled: func([]byte) {}})
		equal(t, "allocations", testing.AllocsPerRun(2, func() { _, _ = term.Write(log) }), 0)
	}
}
