// Transcripts judges the shell commands in Claude Code transcripts by the built-in
// rules. It never runs one.
//
// It reads JSON lines from standard input, and skips any other line. It prints each
// held command as a line of JSON, and the totals on standard error. "Accuracy" in
// docs/gates.md shows how to feed it.
package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"regexp"
	"slices"

	"conduit/gate/rules"
)

// entry is a line of a transcript.
type entry struct {
	Cwd     string
	Message message
	// Data has the messages of a subagent.
	Data struct {
		Message            struct{ Message message }
		NormalizedMessages []struct{ Message message }
	}
}

type message struct{ Content []block }

type block struct {
	Type, ID, Name string
	Input          struct{ Command string }
}

// held is a line of the output.
type held struct {
	ID      string `json:"id"`
	Rule    string `json:"rule"`
	Part    string `json:"part"`
	Unless  bool   `json:"unless"`
	Dir     string `json:"dir"`
	Command string `json:"command"`
}

type totals struct{ commands, held, unless int }

var home = regexp.MustCompile(`^/(Users|home)/[^/]+`)

func main() {
	t, err := judgeAll(os.Stdin, os.Stdout)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Fprintf(os.Stderr, "%d commands, %d held, %d of those with an unless\n", t.commands, t.held, t.unless)
}

// judgeAll counts each call once, since a later checkpoint repeats the transcript so far.
func judgeAll(in io.Reader, out io.Writer) (t totals, err error) {
	seen := map[string]bool{}
	lines := bufio.NewReader(in)
	encoder := json.NewEncoder(out)
	for {
		line, readErr := lines.ReadBytes('\n')
		dir, calls := shellCalls(line)
		for _, call := range calls {
			if seen[call.ID] {
				continue
			}
			seen[call.ID] = true
			t.commands++
			v := rules.Judge(call.Input.Command, rules.Place{Dir: dir, Project: dir, Home: home.FindString(dir)})
			if v.Action == rules.Pass {
				continue
			}
			t.held++
			unless := len(v.Unparsed) == 0 && !slices.ContainsFunc(v.Matches, func(m rules.Match) bool { return m.Unless == "" })
			if unless {
				t.unless++
			}
			if err := encoder.Encode(held{call.ID, v.Rule, v.Part, unless, dir, call.Input.Command}); err != nil {
				return t, err
			}
		}
		if errors.Is(readErr, io.EOF) {
			return t, nil
		}
		if readErr != nil {
			return t, readErr
		}
	}
}

// shellCalls returns the calls of the Bash tool in a line, and where they ran.
func shellCalls(line []byte) (dir string, calls []block) {
	if !bytes.Contains(line, []byte(`"Bash"`)) {
		return "", nil
	}
	var e entry
	_ = json.Unmarshal(line, &e) // a line of another shape has no calls
	blocks := slices.Concat(e.Message.Content, e.Data.Message.Message.Content)
	for _, m := range e.Data.NormalizedMessages {
		blocks = append(blocks, m.Message.Content...)
	}
	return e.Cwd, slices.DeleteFunc(blocks, func(b block) bool {
		return b.Type != "tool_use" || b.Name != "Bash" || b.Input.Command == ""
	})
}
