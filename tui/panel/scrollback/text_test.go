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
