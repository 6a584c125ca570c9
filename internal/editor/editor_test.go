package editor

import (
	"strings"
	"testing"
)

func TestEditorIsGivenTheLineInItsOwnWay(t *testing.T) {
	for editor, want := range map[string]string{
		"vim -p":                      "+7|/a b.go",
		"'/My Apps/bin/code' --wait":  "--goto|/a b.go:7",
		"hx":                          "/a b.go:7",
		"/home/me/code/bin/my-editor": "+7|/a b.go",
	} {
		if got := strings.Join(arguments(editor, "/a b.go", 7), "|"); got != want {
			t.Errorf("%s is given %s, want %s", editor, got, want)
		}
	}
}
