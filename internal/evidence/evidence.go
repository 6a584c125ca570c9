// Package evidence is a turn as those who judge it see it: what was asked, what each call
// gave and changed, and what was said at the end. Flags, the Supervisor and Luna read it.
package evidence

import "conduit/internal/api"

// Turn is one turn, or what there is of it so far. Its strings come from agents.
type Turn struct {
	Number int
	// Task is the prompt that began the agent's work, which may be an earlier turn's.
	Task   string
	Prompt string
	Reply  string
	Error  string
	Ended  bool
	// Unhooked means that it has no calls, and that Reply is the end of the screen.
	Unhooked bool
	Rewound  bool

	Calls []Call
	// Files are what the whole turn has changed.
	Files []File
	// Git has a phrase for each change to a ref, such as `made stash "wip"` or "checked out main".
	Git []string
	// Flags are those that it has so far.
	Flags []api.TurnFlag
}

// Call is one tool call.
type Call struct {
	Tool string
	// Text is the command if Shell is set. Otherwise it is the files that a file tool
	// writes, or else the arguments in JSON.
	Text  string
	Shell bool
	// Finished is false if no result has been reported. Failed is what the agent's CLI has
	// said, so a failure behind a pipe shows only in Result.
	Finished bool
	Failed   bool
	// Approved means that the person has let it run at a gate, or that it needed none as harmless.
	Approved bool
	// Result is the first and the last 4 KB of what it gave the model.
	Result string
	// Edits are the files that it has changed, whichever way.
	Edits []File
}

// File is a change to one file. Its Path starts from the checkout's root, and is absolute
// for a file outside it.
type File struct {
	api.FileDiff
	// Before and After are the same only for the same content. An empty one is no file.
	Before, After string
	// Private means that git ignores it, or that it may hold secrets for another reason.
	Private bool
	// Unsure means that the change may not be this agent's.
	Unsure bool
	// Temporary means that it is outside the checkout, in a directory for temporary files.
	Temporary bool

	// The rest is set only in a turn's Files.

	// Others means that before the turn it had work that was neither committed nor this
	// agent's. For text, OthersLines are the lines of that which are not blank.
	Others      bool
	OthersLines []string
}
