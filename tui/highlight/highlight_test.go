package highlight

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

// marked writes each token as its class's letter and its text in brackets.
func marked(l *Language, text string, state State) string {
	var out []string
	for line := range strings.SplitSeq(text, "\n") {
		var tokens []Token
		tokens, state = l.Line(line, state)
		for _, t := range slices.Backward(tokens) {
			line = line[:t.From] + string("PKFSNC"[t.Class]) + "‹" + line[t.From:t.To] + "›" + line[t.To:]
		}
		out = append(out, line)
	}
	return strings.Join(out, "\n")
}

func TestSyntax(t *testing.T) {
	for _, c := range []struct{ file, text, want string }{
		{"a.go", `if f("a\"//", '\'', 1.5) { // it's`, `K‹if› F‹f›(S‹"a\"//"›, S‹'\''›, N‹1.5›) { C‹// it's›`},
		{"a.go", "x := `a\\`; /* b\nif */ go x.type", "x := S‹`a\\`›; C‹/* b›\nC‹if */› K‹go› x.type"},
		{"a.rs", `fn f<'a>(x: &'a str, c: 'é')`, `K‹fn› f<'a>(x: &'a str, c: S‹'é'›)`},
		{"a.py", "\"\"\"if\n\"\"\" if f'#' # no", "S‹\"\"\"if›\nS‹\"\"\"› K‹if› fS‹'#'› C‹# no›"},
		{"dir.go/Makefile", `echo $# don't 'a\' # b`, `echo $# don't S‹'a\'› C‹# b›`},
		{"a.YML", `runs-on: http://x#y "z"`, `F‹runs-on›: http://x#y S‹"z"›`},
		{"a.json", `{"a": "b", "c": null}`, `{F‹"a"›: S‹"b"›, F‹"c"›: K‹null›}`},
		{"a.sql", `SELECT 'x' -- y`, `K‹SELECT› S‹'x'› C‹-- y›`},
		{"a.html", `<a href="x">it's</a>`, `<K‹a› F‹href›=S‹"x"›>it's</K‹a›>`},
		{"a.md", "# If\nsee `x` #1", "K‹# If›\nsee S‹`x`› #1"},
		{"a.js", `if (a) "open`, `K‹if› (a) "open`},
		{"notes", `if "a" 1 f()`, `if "a" 1 f()`},
	} {
		if got := marked(For(c.file), c.text, State{}); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.file, got, c.want)
		}
	}
}

func TestResumeTellsAnEndFromABeginning(t *testing.T) {
	for _, c := range []struct {
		file, text string
		inside     bool
	}{
		{"a.py", "    Returns x.\n    \"\"\"\n    return x", true},
		{"a.py", "    the end.\"\"\"", true},
		{"a.py", "def f():\n    \"\"\"\n    Returns x.", false},
		{"a.py", "x = \"\"\"\n\"\"\"", false},
		{"a.py", "\"\"\"One line.\"\"\"", false},
		{"a.java", " * if\n */\nclass A {", true},
		{"a.java", "int a; /* b */", false},
		{"a.java", "/*\n */", false},
		{"a.go", "two`)", true},
		{"a.go", "return `\ntwo`", false},
		{"a.go", "A int `json:\"a\"`", false},
		{"a.ts", "const q = sql`\n`", false},
	} {
		if got := For(c.file).Resume(strings.Split(c.text, "\n")) != (State{}); got != c.inside {
			t.Errorf("%q starts inside a comment or string: %t", c.text, got)
		}
	}
}

func TestChangedWords(t *testing.T) {
	show := func(lines []string, spans [][]Span) string {
		for i := range lines {
			for _, s := range slices.Backward(spans[i]) {
				lines[i] = lines[i][:s.From] + "‹" + lines[i][s.From:s.To] + "›" + lines[i][s.To:]
			}
		}
		return strings.Join(lines, "\n")
	}
	for _, c := range [][2]string{
		{"sum += item.‹Price›", "sum += item.‹Cost›"},
		{"sum += item.Price", "sum += item.Price‹ * item.Count›"},
		{"say ‹one two› to all of us", "say ‹three four› to all of us"},
		{"‹\t›return nil", "‹    ›return nil"},
		{"会‹計›を見る", "会‹社›を見る"},
		{"return a + b", "// Nothing like it.\nlog.Print(1)"},
		{"x := f(‹1›)\ny := g(‹2›)", "// New.\nx := h()\nx := f(‹3›)\ny := g(‹4›)"},
	} {
		plain := strings.NewReplacer("‹", "", "›", "")
		removed, added := strings.Split(plain.Replace(c[0]), "\n"), strings.Split(plain.Replace(c[1]), "\n")
		gone, come := ChangedWords(removed, added)
		if got := [2]string{show(removed, gone), show(added, come)}; got != c {
			t.Errorf("got %q, want %q", got, c)
		}
	}
}

func FuzzSpansAreInOrderAndCutNoCharacter(f *testing.F) {
	f.Add("a.go", "'\\", "\"é\\")
	f.Add("a.py", "\\é \"\"\"", "x\xff'")
	f.Add("a.md", "``` `", "<!--")
	f.Fuzz(func(t *testing.T, file, a, b string) {
		check := func(line string, spans []Span) {
			end := 0
			for _, s := range spans {
				if s.From < end || s.To < s.From || s.To > len(line) || utf8.ValidString(line) && !utf8.ValidString(line[s.From:s.To]) {
					t.Fatalf("%q has the spans %v", line, spans)
				}
				end = s.To
			}
		}
		l := For(file)
		tokens, _ := l.Line(a, l.Resume([]string{a, b}))
		var spans []Span
		for _, token := range tokens {
			spans = append(spans, token.Span)
		}
		check(a, spans)
		gone, come := ChangedWords([]string{a}, []string{b})
		check(a, gone[0])
		check(b, come[0])
	})
}
