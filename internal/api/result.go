package api

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"conduit/internal/rpc"
	"conduit/internal/textfmt"
)

// Methods on the project's check, in an agent's checkout.
const (
	// RunCheck returns once the check has ended. A failure is a result, and no error.
	RunCheck rpc.Method[string, Check] = "check.run"
	// ReadCheck returns the latest run, with its output so far. With no run the State is
	// empty, and Advice and Suggestion say what to do.
	ReadCheck rpc.Method[string, Check] = "check.read"
	// SendCheck gives the agent its latest failure as a message.
	SendCheck rpc.Method[string, Delivery] = "check.send"
	// SetCheck writes a command into the settings of the agent's project, which have none.
	// They stay trusted if they were, or are new.
	SetCheck rpc.Method[CheckSetting, rpc.None] = "check.set"
)

// OpenPullRequest pushes a worktree's branch, and opens a pull request unless one is open.
const OpenPullRequest rpc.Method[PullRequestOrder, PullRequest] = "worktree.pr"

// Result is what has come of an agent's work.
type Result struct {
	// LastReply is the start of what it said at the end of its latest turn, as Markdown.
	LastReply string `json:"last_reply"`
	// RepliedAt is when that turn ended.
	RepliedAt time.Time `json:"replied_at,omitzero"`
	// Changes is what its worktree has and the target lacks, or else what has landed.
	// With no worktree it is the sum of its turns that are not rewound.
	Changes Changes    `json:"changes"`
	Check   CheckState `json:"check"`
	// Target is the branch that its worktree merges into. It is empty with no worktree.
	Target string `json:"target,omitempty"`
	// Conflicts names the agents whose work cannot be merged together with its own.
	Conflicts []string `json:"conflicts"`
	// TargetConflict means that its work cannot be merged into Target as that stands.
	TargetConflict bool `json:"target_conflict"`
	// ConflictFiles are the first few files in any of those conflicts.
	ConflictFiles []string    `json:"conflict_files,omitempty"`
	Landing       Landing     `json:"landing,omitempty"`
	PullRequest   PullRequest `json:"pull_request,omitzero"`
}

// ConflictsWith names the target, if it is in conflict, and then the agents.
func (r Result) ConflictsWith() []string {
	if r.TargetConflict {
		return append([]string{r.Target}, r.Conflicts...)
	}
	return r.Conflicts
}

// Changes counts files and lines.
type Changes struct {
	Files   int `json:"files"`
	Added   int `json:"added"`
	Removed int `json:"removed"`
}

// String is empty if nothing has changed.
func (c Changes) String() string {
	if c.Files == 0 {
		return ""
	}
	return fmt.Sprintf("%s +%d -%d", textfmt.Count(c.Files, "file"), c.Added, c.Removed)
}

// Landing is how far a worktree's work is on its way to the target.
type Landing string

// The steps. The zero Landing is work that has not landed, or no work.
const (
	// Merging lasts while a merge waits for its turn, or for its check.
	Merging Landing = "merging"
	// Resolving follows a merge that met a conflict, which the agent was asked to resolve.
	Resolving Landing = "resolving"
	// Resolved means that it has done so, and the merge can be tried again.
	Resolved Landing = "resolved"
	// Landed means that the target, or a merged pull request, has all of its work.
	Landed Landing = "landed"
)

// CheckState is the outcome of a check. The zero one, null in JSON, means that the work as
// it stands has not been checked.
type CheckState string

// The states. A check that waits for its turn counts as running.
const (
	CheckRunning CheckState = "running"
	CheckPassed  CheckState = "passed"
	CheckFailed  CheckState = "failed"
)

// MarshalJSON implements json.Marshaler.
func (s CheckState) MarshalJSON() ([]byte, error) {
	if s == "" {
		return []byte("null"), nil
	}
	return json.Marshal(string(s))
}

// Check is one run of the project's check.
type Check struct {
	Command string     `json:"command"`
	State   CheckState `json:"state"`
	// Failure says how it failed, such as "exit status 2".
	Failure string `json:"failure,omitempty"`
	// Output is the end of what it printed, with no escape sequences. Pass it through
	// Visible before showing it.
	Output  string        `json:"output"`
	Started time.Time     `json:"started,omitzero"`
	Took    time.Duration `json:"took,omitempty"`
	// MergedInto is set, to the target, if it ran on the result of a merge.
	MergedInto string `json:"merged_into,omitempty"`

	// Advice says why the project has no check in force, and what to do.
	Advice string `json:"advice,omitempty"`
	// Untrusted means that the project's settings are there, and wait to be trusted.
	Untrusted bool `json:"untrusted,omitempty"`
	// Suggestion is a likely command, for SetCheck.
	Suggestion string `json:"suggestion,omitempty"`
}

// Headline says in a line how it went.
func (c Check) Headline() string {
	where := ""
	if c.MergedInto != "" {
		where = " on the result of merging into " + c.MergedInto
	}
	if c.State == CheckFailed {
		return fmt.Sprintf("`%s` failed%s (%s)", c.Command, where, c.Failure)
	}
	return fmt.Sprintf("`%s` %s%s", c.Command, c.State, where)
}

// LastLines returns the end of the output.
func (c Check) LastLines(count int) string {
	const width = 400
	lines := strings.Split(strings.TrimRight(c.Output, "\n"), "\n")
	lines = lines[max(0, len(lines)-count):]
	for i, line := range lines {
		lines[i] = textfmt.Shorten(line, width)
	}
	return strings.Join(lines, "\n")
}

// CheckSetting is a command for the project of an agent.
type CheckSetting struct {
	Agent   string `json:"agent"`
	Command string `json:"command"`
}

// PullRequestOrder asks for a pull request. Its Message is the title, and after a blank
// line the body.
type PullRequestOrder struct {
	Worktree string `json:"worktree"`
	// Into, Commit and Message are as in Merge.
	Into    string `json:"into,omitempty"`
	Commit  bool   `json:"commit,omitempty"`
	Message string `json:"message,omitempty"`
	Draft   bool   `json:"draft,omitempty"`
}

// PullRequest is one on GitHub, as gh last described it.
type PullRequest struct {
	Number int       `json:"number"`
	URL    string    `json:"url"`
	State  PullState `json:"state"`
	// CI sums up its checks.
	CI CheckState `json:"ci"`
}

// PullState says whether a pull request is still under review.
type PullState string

// The states.
const (
	PullOpen   PullState = "open"
	PullMerged PullState = "merged"
	PullClosed PullState = "closed"
)

// String is empty if there is no pull request.
func (p PullRequest) String() string {
	switch {
	case p.URL == "":
		return ""
	case p.State == PullOpen && p.CI != "":
		return fmt.Sprintf("PR #%d, CI %s", p.Number, p.CI)
	}
	return fmt.Sprintf("PR #%d %s", p.Number, p.State)
}

// CommitSubject makes the first line of a commit's message from a task. It is empty if the task is.
func CommitSubject(task string) string {
	const width = 72
	line, _, _ := strings.Cut(strings.TrimSpace(task), "\n")
	sentence, _, _ := strings.Cut(line, ". ")
	subject := ""
	for word := range strings.FieldsSeq(strings.TrimSuffix(sentence, ".")) {
		longer := strings.TrimSpace(subject + " " + word)
		if len([]rune(longer)) > width && subject != "" {
			return subject + "…"
		}
		subject = textfmt.Shorten(longer, width)
	}
	return subject
}
