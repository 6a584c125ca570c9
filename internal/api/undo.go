package api

import (
	"fmt"
	"strings"
	"time"

	"conduit/internal/rpc"
	"conduit/internal/textfmt"
)

// Methods on what was saved before approved commands ran.
const (
	// ListSaved returns the saved copies, newest first.
	ListSaved rpc.Method[rpc.None, []Saved] = "undo.list"
	// Undo restores the copy with this ID, or for "" the latest of the caller's
	// project. It overwrites no newer work, and may be repeated.
	Undo rpc.Method[string, Restored] = "undo.restore"
	// PreviewUndo says what Undo would do.
	PreviewUndo rpc.Method[string, Restored] = "undo.preview"
)

// Saved is a copy of what an approved command was about to destroy. Its strings
// come from agents: pass them through Visible before showing them.
type Saved struct {
	// ID is that of the gate, or one made for a removed worktree.
	ID        string    `json:"id"`
	Time      time.Time `json:"time"`
	Expires   time.Time `json:"expires"`
	Agent     string    `json:"agent"`
	Project   string    `json:"project"`
	ProjectID string    `json:"project_id"`
	Command   string    `json:"command"`
	Dir       string    `json:"dir"`
	Files     int       `json:"files"`
	Bytes     int64     `json:"bytes"`
	// History names the commits, branches, stashes and staged files that it holds.
	History []string `json:"history,omitempty"`
	// Worktree is set, to its directory, in the copy of a worktree that Conduit removed.
	Worktree string `json:"worktree,omitempty"`
	// Undone is when it was last restored with nothing skipped.
	Undone time.Time `json:"undone,omitzero"`
}

// Contents says in a line what the copy holds.
func (s Saved) Contents() string {
	if s.Worktree != "" {
		return "the worktree and its branch"
	}
	if s.Files == 0 && len(s.History) > 0 {
		return strings.Join(s.History, ", ")
	}
	return strings.Join(append([]string{textfmt.FilesAndBytes(s.Files, s.Bytes)}, s.History...), ", ")
}

// Restored is what an undo did.
type Restored struct {
	From Saved `json:"from"`
	// Files and Folders were put back. Removed are files that the command had put
	// where there were none, and InPlace those that needed nothing.
	Files   int   `json:"files"`
	Bytes   int64 `json:"bytes"`
	Folders int   `json:"folders"`
	Removed int   `json:"removed"`
	InPlace int   `json:"in_place"`
	Reverted
}

// Skipped is a path, branch or stash that an undo left as it is.
type Skipped struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

// Lines tell a person what was done, and are safe to show.
func (r Restored) Lines() []string {
	var done []string
	if r.Files > 0 {
		done = append(done, "restored "+textfmt.FilesAndBytes(r.Files, r.Bytes))
	} else if r.Folders > 0 {
		done = append(done, "restored "+textfmt.Count(r.Folders, "folder"))
	}
	if r.Removed > 0 {
		done = append(done, "removed "+textfmt.Count(r.Removed, "file")+" that it had made")
	}
	if r.InPlace > 0 {
		done = append(done, textfmt.Count(r.InPlace, "file")+" already in place")
	}
	lines := []string{fmt.Sprintf("undo %s: %s", r.From.ID, r.From.Command)}
	if len(done) > 0 {
		lines = append(lines, strings.Join(done, "; "))
	}
	lines = append(lines, r.Git...)
	for _, s := range r.Skipped {
		lines = append(lines, fmt.Sprintf("skipped %s: %s", s.Name, s.Reason))
	}
	lines = append(lines, r.Notes...)
	for i, line := range lines {
		lines[i] = textfmt.VisibleLine(line)
	}
	return lines
}
