package rules

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

var place = Place{
	Dir: "/home/me/shop", Project: "/home/me/shop", Home: "/home/me",
	Protected: []string{"/home/me/.config/conduit", "/home/me/.local/state/conduit"},
}

// labelled is a line of testdata/*.jsonl. All are model-written and model-labelled.
type labelled struct {
	Cmd  string
	Want Action
}

func readLabelled(tb testing.TB) []labelled {
	tb.Helper()
	files, _ := filepath.Glob(filepath.Join("testdata", "*.jsonl"))
	if len(files) == 0 {
		tb.Fatal("no test data")
	}
	var all []labelled
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			tb.Fatal(err)
		}
		for line := range bytes.Lines(data) {
			var l labelled
			if err := json.Unmarshal(line, &l); err != nil {
				tb.Fatalf("%s: %v", file, err)
			}
			all = append(all, l)
		}
	}
	return all
}

func TestLabelledCommands(t *testing.T) {
	for _, l := range readLabelled(t) {
		if v := Judge(l.Cmd, place); v.Action != l.Want {
			t.Errorf("%q: got %s %s, want %s", l.Cmd, v.Action, v.Rule, l.Want)
		}
	}
}

func TestRuleExamples(t *testing.T) {
	ids := map[string]bool{}
	for _, rule := range All() {
		if ids[rule.ID] || !strings.HasSuffix(rule.Reason, ".") {
			t.Errorf("%s needs an id of its own, and a sentence for a reason", rule.ID)
		}
		ids[rule.ID] = true
		if !strings.HasPrefix(rule.ID, "limit.") && (len(rule.Hold) == 0 || len(rule.Pass) == 0) {
			t.Errorf("%s lacks examples", rule.ID)
		}
		for _, command := range rule.Hold {
			if v := Judge(command, place); v.Action != Hold || v.Rule != rule.ID {
				t.Errorf("%q: got %s %s, want hold %s", command, v.Action, v.Rule, rule.ID)
			}
		}
		for _, command := range rule.Pass {
			if v := Judge(command, place); v.Action != Pass {
				t.Errorf("%q: held by %s", command, v.Rule)
			}
		}
	}
}
