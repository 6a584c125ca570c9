// Transcripts judges the shell commands in Claude Code transcripts by the built-in
// rules. It never runs one.
//
// It reads JSON lines from standard input, and skips any other line. It prints each
// held command as a line of JSON, and the totals on standard error. To feed it the
// sessions that a repository has published with Entire, run this in a clone:
//
//	git ls-tree -r origin/entire/checkpoints/v1 | awk '/full.jsonl$/ {print $3}' | sort -u |
//		git cat-file --batch | transcripts
//
// With -flags it prints the flags that the transcripts' turns raise instead. Edits
// are rebuilt from Edit and Write calls, so those made by a shell command are missing,
// and a session's first directory stands for its checkout. Transcripts do not say what
// was uncommitted, so overwrote-work and not-saved are never raised.
//
// With -loops and a clone of sola-st/llm-agents-study, it scores the loop flag on
// that study's labelled runs. The figures are in docs/performance.md.
package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"regexp"
	"slices"
	"strings"

	"conduit/gate/rules"
)

// entry is a line of a transcript.
type entry struct {
	Type, UUID, SessionID, Cwd string
	IsMeta, IsCompactSummary   bool
	Message                    message
	ToolUseResult              fileResult
	// Data has the messages of a subagent.
	Data struct {
		Message            struct{ Message message }
		NormalizedMessages []struct{ Message message }
	}
}

type message struct{ Content content }

// content is a list of blocks, which a transcript may write as one string.
type content []block

// UnmarshalJSON reads either form.
func (c *content) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) == nil {
		*c = content{{Type: "text", Text: text}}
		return nil
	}
	err := json.Unmarshal(data, (*[]block)(c))
	if _, otherShape := errors.AsType[*json.UnmarshalTypeError](err); otherShape {
		return nil // that field stays empty, and the rest of the line is still read
	}
	return err
}

func (c content) text() string {
	var parts []string
	for _, b := range c {
		if b.Type == "text" {
			parts = append(parts, b.Text)
		}
	}
	return strings.Join(parts, "\n")
}

type block struct {
	Type, ID, Name, Text string
	Input                struct {
		Command, Content string
		FilePath         string `json:"file_path"`
		OldString        string `json:"old_string"`
		NewString        string `json:"new_string"`
	}
	// The rest is a result's.
	ToolUseID string `json:"tool_use_id"`
	IsError   bool   `json:"is_error"`
	Content   content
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
	flagTurns := flag.Bool("flags", false, "print the flags that turns raise")
	study := flag.String("loops", "", "score the loop flag on this clone of sola-st/llm-agents-study")
	flag.Parse()
	var summary fmt.Stringer
	var err error
	switch {
	case *flagTurns:
		summary, err = flagAll(os.Stdin, os.Stdout)
	case *study != "":
		summary, err = scoreLoops(os.DirFS(*study), os.Stdout)
	default:
		summary, err = judgeAll(os.Stdin, os.Stdout)
	}
	if err != nil {
		log.Fatal(err)
	}
	fmt.Fprintln(os.Stderr, summary)
}

func (t totals) String() string {
	return fmt.Sprintf("%d commands, %d held, %d of those with an unless", t.commands, t.held, t.unless)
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
	return e.Cwd, slices.DeleteFunc(e.blocks(), func(b block) bool {
		return b.Type != "tool_use" || b.Name != "Bash" || b.Input.Command == ""
	})
}

// blocks returns those of the entry's own message and of a subagent's.
func (e entry) blocks() []block {
	blocks := slices.Concat(e.Message.Content, e.Data.Message.Message.Content)
	for _, m := range e.Data.NormalizedMessages {
		blocks = append(blocks, m.Message.Content...)
	}
	return blocks
}
