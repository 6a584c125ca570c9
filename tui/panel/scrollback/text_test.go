package scrollback

import (
	"fmt"
	"image"
	"testing"

	"conduit/tui/widget"
)

var sample = text{
	{Text: "\x1b[31m日本\x1b[m err", Wrapped: true},
	{Text: "or here   "},
	{Text: "Error (a+)"},
}

func TestCutJoinsWrappedRowsAndKeepsWideCharactersWhole(t *testing.T) {
	if got := sample.cut(span{image.Pt(3, 0), image.Pt(5, 2)}); got != "本 error here\nError" {
		t.Errorf("got %q", got)
	}
}

func TestFind(t *testing.T) {
	for words, want := range map[string]string{
		"error": "[{{5 0} {2 1}} {{0 2} {5 2}}]",
		"Error": "[{{0 2} {5 2}}]",
		"(a+)":  "[{{6 2} {10 2}}]",
		"hereE": "[]",
	} {
		if got := fmt.Sprint(sample.find(widget.SearchPattern(words), 0, len(sample))); got != want {
			t.Errorf("%q is at %s, want %s", words, got, want)
		}
	}
}

func TestCutGivesTabsAndCountsCellsAsTheScreenDoes(t *testing.T) {
	rows := text{{Text: "a       b", Tabs: [][2]int{{1, 8}}}, {Text: "परीक्षण x"}, {Text: "น้ำ x"}, {Text: "ｶﾞｷﾞ x"}}
	for from, want := range map[int]string{0: "a\tb", 4: "\tb", 8: "b"} {
		if got := rows.cut(span{image.Pt(from, 0), image.Pt(9, 0)}); got != want {
			t.Errorf("from %d: got %q", from, got)
		}
	}
	for _, match := range rows.find(widget.SearchPattern("x"), 1, len(rows)) {
		if got := rows.cut(match); got != "x" || match.to.X != rows.end(match.to.Y) {
			t.Errorf("at %v is %q", match, got)
		}
	}
}

func TestWordAt(t *testing.T) {
	rows := text{{Text: "see (src/ma", Wrapped: true}, {Text: "in.go:12), ok."}}
	for at, want := range map[image.Point]string{{1, 0}: "see", {4, 0}: "(", {6, 0}: "src/main.go:12", {0, 1}: "src/main.go:12", {11, 1}: "ok"} {
		if got := rows.cut(rows.wordAt(at)); got != want {
			t.Errorf("at %v is %q", at, got)
		}
	}
}
