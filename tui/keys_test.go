package tui

import (
	"flag"
	"os"
	"strings"
	"testing"

	"conduit/store/config"
	"conduit/tui/keymap"
)

var update = flag.Bool("update", false, "rewrite the tables in docs/keys.md")

func TestManualListsTheKeys(t *testing.T) {
	const path, mark = "../docs/keys.md", "<!-- The rest is written by `go test ./tui -run Manual -update`. -->\n\n"
	keys, err := newKeymap(config.Default())
	if err != nil {
		t.Fatal(err)
	}
	manual, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	prose, tables, _ := strings.Cut(string(manual), mark)
	want := strings.TrimSuffix(keys.Markdown(), "\n")
	if *update {
		err = os.WriteFile(path, []byte(prose+mark+want), 0o644)
	} else if tables != want {
		t.Error("docs/keys.md is out of date; run `go test ./tui -run Manual -update`")
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestDefaultKeysAndActionNamesAreUnique(t *testing.T) {
	keys, err := newKeymap(config.Default())
	if err != nil {
		t.Fatal(err)
	}
	seen := map[keymap.Action]bool{}
	for _, section := range keys.Sections() {
		for _, b := range section.Bindings {
			if len(b.Keys) == 0 || seen[b.Action] {
				t.Errorf("%s has lost its key or its name to another action", b.Action)
			}
			seen[b.Action] = true
		}
	}
}
