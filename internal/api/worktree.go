package api

import (
	"fmt"
	"path"
	"strings"
	"time"

	"conduit/internal/rpc"
	"conduit/internal/textfmt"
)

// Methods on an agent's work. A worktree is named by an agent that is in it, by
// its branch or by its directory.
const (
	ListWorktrees rpc.Method[rpc.None, []Worktree] = "worktree.list"
	MergeWorktree rpc.Method[Merge, Merged]        = "worktree.merge"
	// RemoveWorktree deletes a checkout and its branch, and forgets its agent.
	RemoveWorktree rpc.Method[WorktreeRemoval, RemovalReport] = "worktree.remove"
	// PreviewRemoval says what RemoveWorktree would do with an agent's worktree.
	PreviewRemoval rpc.Method[string, RemovalReport] = "worktree.preview"
)

// FinishWithin is how long a server that is asked to end waits for a merge, a removal
// or an undo.
const FinishWithin = time.Minute

// Methods on the files of a project that count only once trusted.
const (
	ListProjectFiles rpc.Method[Site, []ProjectFile] = "project.files"
	// TrustProject trusts exactly these files, each if it still has that Hash. With
	// none, it withdraws all trust.
	TrustProject rpc.Method[Trust, rpc.None] = "project.trust"
)

// Trust is the files of a project as the person was shown them.
type Trust struct {
	Site
	Files []ProjectFile `json:"files"`
}

// ProjectFile is a file of settings that came with a repository.
type ProjectFile struct {
	// Name is its path from the project's root.
	Name    string `json:"name"`
	Text    string `json:"text"`
	Hash    string `json:"hash"`
	Trusted bool   `json:"trusted"`
}

// Worktree is a checkout that Conduit made for an agent.
type Worktree struct {
	Dir    string `json:"dir"`
	Branch string `json:"branch"`
	// Target is the branch that it merges into, if it has one.
	Target string `json:"target"`
	// Project is empty once the project is forgotten.
	Project string   `json:"project"`
	Agents  []string `json:"agents"`
	Work
	// Error says why Work is not known.
	Error string `json:"fault,omitempty"`
}

// Work is what a worktree has and its target lacks.
type Work struct {
	// Unmerged counts commits, and Uncommitted files.
	Unmerged    int `json:"unmerged"`
	Uncommitted int `json:"uncommitted"`
	// Nested names the submodules and nested repositories that hold work of their own.
	Nested []string `json:"nested,omitempty"`
	// Unfinished names an operation that has stopped partway, such as "rebase".
	Unfinished string `json:"unfinished,omitempty"`
}

// Summary is empty when there is no work.
func (w Work) Summary() string {
	var parts []string
	if w.Unmerged > 0 {
		parts = append(parts, textfmt.Count(w.Unmerged, "unmerged commit"))
	}
	if w.Uncommitted > 0 {
		parts = append(parts, textfmt.Count(w.Uncommitted, "uncommitted file"))
	}
	if len(w.Nested) > 0 {
		parts = append(parts, "work in the nested repository "+textfmt.VisibleLine(textfmt.Some(w.Nested, 5)))
	}
	if w.Unfinished != "" {
		parts = append(parts, "an unfinished "+w.Unfinished)
	}
	return strings.Join(parts, " and ")
}

// MergeRefusal says why a merge could not carry all of the work, or is nil.
func (w Work) MergeRefusal() error {
	switch {
	case w.Unfinished != "":
		return fmt.Errorf("the worktree is in the middle of a %s, so part of its work would be left out; finish or abort that first", w.Unfinished)
	case len(w.Nested) > 0:
		return fmt.Errorf("the nested repository %s holds work that exists nowhere else, and a merge carries only a pointer to it; "+
			"commit and push it there as a submodule, or delete its .git to merge it as plain files", textfmt.VisibleLine(textfmt.Some(w.Nested, 5)))
	}
	return nil
}

// Refusal is the error for removing the worktree at dir while it holds this work.
func (w Work) Refusal(dir string) error {
	return fmt.Errorf("%s holds %s; merge it first, or give it up with `conduit worktree rm --discard`", dir, w.Summary())
}

// Merge asks for a worktree's work to be put on a branch.
type Merge struct {
	Worktree string `json:"worktree"`
	// Into defaults to the worktree's Target.
	Into   string `json:"into,omitempty"`
	Squash bool   `json:"squash,omitempty"`
	// Commit commits uncommitted work first. Without it such work is refused.
	Commit bool `json:"commit,omitempty"`
	// Message defaults to the CommitSubject of the agent's task.
	Message string `json:"message,omitempty"`
	// NoCheck lands the work without running the project's check on the merged result.
	NoCheck bool `json:"no_check,omitempty"`
}

// Merged is the branch that was merged into, and its new last commit.
type Merged struct {
	Into   string `json:"into"`
	Commit string `json:"commit"`
	// Checked means that the project's check has passed on that commit's files.
	Checked bool `json:"checked"`
	// Unchecked says why it has not been run, unless that was asked for.
	Unchecked string `json:"unchecked,omitempty"`
}

// WorktreeRemoval is refused if it would lose work, unless Discard is set.
type WorktreeRemoval struct {
	Worktree string `json:"worktree"`
	Discard  bool   `json:"discard,omitempty"`
}

// RemovalReport says what became of a worktree, or would. It is zero if there is none.
type RemovalReport struct {
	Dir    string `json:"dir"`
	Branch string `json:"branch"`
	// BranchStays means that the branch is the person's own, and is not deleted.
	BranchStays bool `json:"branch_stays,omitempty"`
	// Kept says why the worktree is not removed.
	Kept string `json:"kept,omitempty"`
	// Others are the other agents in it. Only a preview has them.
	Others []string `json:"others,omitempty"`
	// Saved names what exists nowhere else, and is saved first.
	Saved []string `json:"saved,omitempty"`
	// Unsaved names large build output, which is deleted for good.
	Unsaved []string `json:"unsaved,omitempty"`
	// UndoID is the ID of the saved copy, once the worktree is removed. Days is how
	// long that is kept.
	UndoID string `json:"undo_id,omitempty"`
	Days   int    `json:"days,omitempty"`
}

// Lines tell a person what happens or has happened, and are safe to show.
func (r RemovalReport) Lines() []string {
	const named = 8
	var lines []string
	switch {
	case r.Dir == "":
		return nil
	case r.Kept != "":
		return []string{textfmt.VisibleLine("The worktree is kept: " + r.Kept + ".")}
	case r.BranchStays && r.UndoID == "":
		lines = append(lines, fmt.Sprintf("It deletes the worktree %s. The branch %s stays, with its commits.", r.Dir, r.Branch))
	case r.BranchStays:
		lines = append(lines, fmt.Sprintf("Removed the worktree %s. The branch %s stays, with its commits.", r.Dir, r.Branch))
	case r.UndoID == "":
		lines = append(lines, fmt.Sprintf("It deletes the branch %s and the worktree %s.", r.Branch, r.Dir))
	default:
		lines = append(lines, fmt.Sprintf("Removed the worktree %s and the branch %s.", r.Dir, r.Branch))
	}
	if len(r.Saved) > 0 {
		lines = append(lines, "Saved first: "+textfmt.Some(r.Saved, named))
	}
	if len(r.Unsaved) > 0 {
		lines = append(lines, "Not saved, as it is large build output: "+textfmt.Some(r.Unsaved, named))
	}
	command := strings.TrimSpace("conduit undo " + r.UndoID)
	lines = append(lines, fmt.Sprintf("`%s` brings the worktree back for %d days.", command, r.Days))
	for i, line := range lines {
		lines[i] = textfmt.VisibleLine(line)
	}
	return lines
}

// Brief is Lines for a notice of one line, after the removal.
func (r RemovalReport) Brief() string {
	if r.UndoID == "" {
		return strings.Join(r.Lines(), " ")
	}
	return textfmt.VisibleLine(fmt.Sprintf("Removed %s and its worktree; `conduit undo %s` brings that back.", path.Base(r.Dir), r.UndoID))
}

// Diff is a checkout's files compared with a commit. Its paths and lines come from the
// checkout: pass them through Visible or VisibleCode before showing them.
type Diff struct {
	Dir string `json:"dir"`
	// Base is empty if there was no commit yet.
	Base string `json:"base"`
	// Worktree is null in a checkout that Conduit did not make: the person's own.
	Worktree *Worktree `json:"worktree"`
	// SharedWith names the other agents in the checkout.
	SharedWith []string   `json:"shared_with"`
	Files      []FileDiff `json:"files"`
	// Unlisted counts untracked files that are past the limit of Files.
	Unlisted int `json:"unlisted,omitempty"`
	// CommentsSent is when the person last sent the agent comments, if they have.
	CommentsSent time.Time `json:"comments_sent,omitzero"`
	// SinceComments means that Files are compared with how they were then, and not with Base.
	SinceComments bool `json:"since_comments,omitempty"`
}

// Totals says how much has changed.
func (d Diff) Totals() string {
	added, removed := 0, 0
	for _, f := range d.Files {
		added, removed = added+f.Added, removed+f.Removed
	}
	return fmt.Sprintf("%s +%d -%d", textfmt.Count(len(d.Files)+d.Unlisted, "file"), added, removed)
}

// Caveats are what a reader must know so as not to be misled by the files.
func (d Diff) Caveats() (caveats []string) {
	if shared := d.SharedCaveat(); shared != "" {
		caveats = append(caveats, shared)
	}
	if d.Unlisted > 0 {
		caveats = append(caveats, "Not listed: "+textfmt.Count(d.Unlisted, "more untracked file")+".")
	}
	return caveats
}

// SharedCaveat is empty if the agent has the checkout to itself.
func (d Diff) SharedCaveat() string {
	others := d.SharedWith
	if d.Worktree == nil {
		others = append([]string{"you"}, others...)
	}
	if len(others) == 0 {
		return ""
	}
	return "The checkout is shared with " + strings.Join(others, ", ") + ", so some changes may not be this agent's."
}

// Change is what happened to a file.
type Change string

// The changes.
const (
	FileAdded    Change = "added"
	FileModified Change = "modified"
	FileDeleted  Change = "deleted"
	FileRenamed  Change = "renamed"
)

// Stage says whether a file's latest change is committed, uncommitted or untracked.
type Stage string

// The stages.
const (
	Committed   Stage = "committed"
	Uncommitted Stage = "uncommitted"
	Untracked   Stage = "untracked"
)

// FileDiff is one changed file.
type FileDiff struct {
	Path string `json:"path"`
	// From is a renamed file's old path.
	From    string `json:"from,omitempty"`
	Change  Change `json:"change"`
	Stage   Stage  `json:"stage"`
	Added   int    `json:"added"`
	Removed int    `json:"removed"`
	// Note says what the hunks do not, such as that the file is binary.
	Note  string `json:"note,omitempty"`
	Hunks []Hunk `json:"hunks,omitempty"`
}

// Title is the file's path, and where it came from, ready to show.
func (f FileDiff) Title() string {
	if f.From != "" {
		return textfmt.VisibleLine(f.From + " → " + f.Path)
	}
	return textfmt.VisibleLine(f.Path)
}

// Hunk is a run of a unified diff.
type Hunk struct {
	// Header is its "@@" line. Old and New number its first line on each side.
	Header string `json:"header"`
	Old    int    `json:"old"`
	New    int    `json:"new"`
	// Lines each start with a space, "+", "-" or, for git's remarks, a backslash.
	Lines []string `json:"lines"`
}
