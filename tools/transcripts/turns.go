package main

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"strings"

	"conduit/internal/api"
	"conduit/internal/evidence"
)

// fileResult is what a transcript records of an Edit or a Write.
type fileResult struct {
	Type, OriginalFile string
	ReplaceAll         bool
	StructuredPatch    []struct{ Lines []string }
}

// session gathers the turns of one transcript.
type session struct {
	id string
	// root is the directory that the session began in, which stands for its checkout.
	root  string
	turns []evidence.Turn
	calls map[string]placedCall
}

// placedCall is a call's block, and where in the session's turns it is.
type placedCall struct {
	block
	turn, call int
}

var (
	notPrompt     = regexp.MustCompile(`^\s*(<local-command|<bash-|\[Request interrupted|$)`)
	temporaryPath = regexp.MustCompile(`^(/private)?/(tmp|var/folders|var/tmp)/`)
)

// readSessions takes each entry once, since a later checkpoint repeats the transcript so far.
func readSessions(in io.Reader) ([]*session, error) {
	var sessions []*session
	byID := map[string]*session{}
	seen := map[string]bool{}
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, 1<<28)
	for lines.Scan() {
		var e entry
		_ = json.Unmarshal(lines.Bytes(), &e) // a field of another shape stays empty
		if e.UUID == "" || e.Cwd == "" || seen[e.UUID] {
			continue
		}
		seen[e.UUID] = true
		s := byID[e.SessionID]
		if s == nil {
			s = &session{id: e.SessionID, root: e.Cwd, calls: map[string]placedCall{}}
			byID[s.id] = s
			sessions = append(sessions, s)
		}
		s.add(e)
	}
	return sessions, lines.Err()
}

func (s *session) add(e entry) {
	text := e.Message.Content.text()
	if e.Type == "user" && !e.IsMeta && !e.IsCompactSummary && !notPrompt.MatchString(text) {
		turn := evidence.Turn{Number: len(s.turns) + 1, Task: text, Prompt: text}
		if len(s.turns) > 0 {
			turn.Task = s.turns[0].Task
		}
		s.turns = append(s.turns, turn)
	}
	if len(s.turns) == 0 {
		return
	}
	turn := &s.turns[len(s.turns)-1]
	if e.Type == "assistant" && text != "" {
		turn.Reply = text
		turn.Ended = true
	}
	for _, b := range e.blocks() {
		if _, known := s.calls[b.ID]; b.Type == "tool_use" && !known {
			s.calls[b.ID] = placedCall{b, len(s.turns) - 1, len(turn.Calls)}
			turn.Calls = append(turn.Calls, evidence.Call{Tool: b.Name, Text: cmp.Or(b.Input.Command, b.Input.FilePath), Shell: b.Name == "Bash"})
			turn.Reply = ""
			turn.Ended = false
		}
		if b.Type == "tool_result" {
			s.finish(b, e.ToolUseResult)
		}
	}
}

func (s *session) finish(result block, recorded fileResult) {
	use, known := s.calls[result.ToolUseID]
	if !known {
		return
	}
	call := &s.turns[use.turn].Calls[use.call]
	if call.Finished {
		return
	}
	call.Finished = true
	call.Failed = result.IsError
	call.Result = startAndEnd(result.Content.text())
	if !call.Failed && (use.Name == "Edit" || use.Name == "Write") {
		call.Edits = []evidence.File{s.edit(use.block, recorded)}
	}
}

// edit rebuilds the change that an Edit or a Write made. A subagent's has no recorded patch.
func (s *session) edit(use block, recorded fileResult) evidence.File {
	in := use.Input
	f := replacement(strings.TrimPrefix(in.FilePath, s.root+"/"), in.OldString, in.NewString+in.Content)
	f.Temporary = temporaryPath.MatchString(f.Path)
	if use.Name == "Write" && recorded.Type != "update" {
		f.Change = api.FileAdded
	}
	if len(recorded.StructuredPatch) > 0 {
		f.Hunks = nil
		for _, hunk := range recorded.StructuredPatch {
			f.Hunks = append(f.Hunks, api.Hunk{Lines: hunk.Lines})
		}
	}
	if before := recorded.OriginalFile; before != "" {
		f.Before = digest(before)
		switch {
		case use.Name == "Write":
		case recorded.ReplaceAll:
			f.After = digest(strings.ReplaceAll(before, in.OldString, in.NewString))
		default:
			f.After = digest(strings.Replace(before, in.OldString, in.NewString, 1))
		}
	}
	return f
}

// replacement is an edit of which only the old and the new text are known.
func replacement(path, before, after string) evidence.File {
	var lines []string
	for line := range strings.SplitSeq(before, "\n") {
		lines = append(lines, "-"+line)
	}
	for line := range strings.SplitSeq(after, "\n") {
		lines = append(lines, "+"+line)
	}
	diff := api.FileDiff{Path: path, Change: api.FileModified, Hunks: []api.Hunk{{Lines: lines}}}
	return evidence.File{FileDiff: diff, Before: digest(before), After: digest(after)}
}

func digest(text string) string {
	if text == "" {
		return ""
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(text)))
}

// startAndEnd keeps as much of a result as a turn's record does.
func startAndEnd(text string) string {
	const kept = 4096
	if len(text) <= 2*kept {
		return text
	}
	return text[:kept] + "\n" + text[len(text)-kept:]
}
