package board

import (
	"strings"
	"testing"
)

func TestValidationNamesTheCardOrLine(t *testing.T) {
	for _, test := range []struct{ old, new, cause string }{
		{`"3.0.0"`, `"3"`, "must be a version"},
		{`"name": "pair",`, ``, `"name" is missing`},
		{`: 2,`, `: 0,`, "1 or more"},
		{`: 2,`, `: 1.5,`, "line 1: /max_attempts must be a whole number"},
		{`"End."`, `" "`, "card 1 (Second) has no instruction"},
		{`"End."`, `End.`, "line 3: broken JSON"},
		{`Second`, strings.Repeat("é", 41), "41 characters"},
		{`, "requires": [0]`, ``, `card 1 (Second) has no "requires"`},
		{`[0]`, `[2]`, "card 1 (Second) requires 2"},
		{`[0]`, `[-1]`, "requires -1"},
		{`[0]`, `[null]`, "card 1 (Second) requires"},
		{`[0]`, `[0.5]`, "line 3: /steps/1/requires/0 must be a whole number"},
		{`[0]`, `["0"]`, `requires "0"`},
		{`[0]`, `[1]`, "a cycle: card 1 (Second) requires card 1 (Second)"},
		{`"title"`, `"id": "same", "title"`, `card 1 (Second) has the id "same", as card 0 has`},
		{`[0]`, `[0], "command": "ls"`, `removed field "command"`},
		{`[0]`, `[0], "type": "approval"`, "removed type"},
		{`[0]`, `[0], "type": "loop"`, `needs "over"`},
		{`[0]`, `[0], "type": "loop", "over": "a", "as": "b", "parallel": 1, "steps": [{"id": "c", "instruction": "D."}]`, `"parallel" must be`},
		{`[0]`, `[0], "type": "loop", "over": "a", "as": "b", "steps": [{"id": "c"}]`, "card 1 (Second), sub-card 0 (c) has no instruction"},

		{`Second`, strings.Repeat("é", 40), ""},
		{`"requires": []`, `"id": "first"`, ""},
		{"\n", "\r\n", ""},
		{`{"conductor"`, "\ufeff" + `{"conductor"`, ""},
	} {
		f := fixture{t, RootAt(t.TempDir())}
		f.write(workflowFile, strings.ReplaceAll(pair, test.old, test.new))
		_, err := ValidateFile(f.WorkflowPath)
		if (err == nil) != (test.cause == "") || err != nil && !strings.Contains(err.Error(), test.cause) {
			t.Errorf("with %s: got %v, want %q", test.new, err, test.cause)
		}
	}
}
