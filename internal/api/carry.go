package api

import "conduit/internal/rpc"

// Methods that a client calls on another machine, to send a project there and fetch an
// agent's work. Git's objects travel as a pack, of which each connection holds one.
const (
	// ListSent says what the machine has of a project already.
	ListSent rpc.Method[SentProject, Inventory] = "carry.list"
	// WritePack adds to the connection's pack, and ReadPack returns its next part or nothing.
	WritePack rpc.Method[[]byte, rpc.None] = "carry.write"
	ReadPack  rpc.Method[rpc.None, []byte] = "carry.read"
	// ReceiveProject makes the machine's copy of a project from the pack, or brings it up to date.
	ReceiveProject rpc.Method[Shipment, Project] = "carry.receive"
	// StartSent starts agents in worktrees of that copy.
	StartSent rpc.Method[SentStart, []Agent] = "carry.start"
	// FindOrigin says where a worktree was sent from, or nil.
	FindOrigin rpc.Method[string, *Origin] = "carry.origin"
	// CollectWork puts a worktree's outstanding work in the connection's pack.
	CollectWork rpc.Method[Collection, Collected] = "carry.collect"
	// MarkLanded notes that the work up to a commit has been merged where it was sent from.
	MarkLanded rpc.Method[LandedWork, rpc.None] = "carry.landed"
	// ReturnConflict takes the project's newer files from the pack, and asks the agent to merge
	// them. Like a merge that conflicts, it ends in an error that says who is to act.
	ReturnConflict rpc.Method[ReturnedConflict, rpc.None] = "carry.conflict"
)

// LandWork merges collected work, whose objects are in the caller's project by now.
const LandWork rpc.Method[LandOrder, LandOutcome] = "carry.land"

// PackPart is how many bytes of a pack go in one message.
const PackPart = 1 << 20

// SentProject names a project among all that a machine has been sent.
type SentProject struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// Inventory is what need not be sent: Commits with all of their history, and other Objects.
type Inventory struct {
	Commits []string `json:"commits"`
	Objects []string `json:"objects"`
}

// Snapshot is a checkout at one moment. Commit is a child of Head with the uncommitted work,
// or Head if there is none.
type Snapshot struct {
	Head   string `json:"head"`
	Commit string `json:"commit"`
}

// Shipment describes a pack that holds a project.
type Shipment struct {
	SentProject
	Snapshot
	// Shallow are the commits at which a shallow clone's history ends.
	Shallow []string `json:"shallow,omitempty"`
	// Settings are those of the named files that the copy's own checkout needs.
	Settings []SentFile `json:"settings,omitempty"`
}

// Origin is where a worktree's project was sent from, and where its work is to be merged.
type Origin struct {
	Project SentProject `json:"project"`
	Dir     string      `json:"dir"`
	// Branch is empty if HEAD was detached.
	Branch string `json:"branch,omitempty"`
	Head   string `json:"head"`
}

// Sent is what a worktree gets beside its commit.
type Sent struct {
	Origin Origin     `json:"origin"`
	Files  []SentFile `json:"files,omitempty"`
}

// SentFile is a file that the person has named, and that is kept out of git.
type SentFile struct {
	Path       string `json:"path"`
	Content    []byte `json:"content"`
	Executable bool   `json:"executable,omitempty"`
}

// SentStart asks for agents that start from Commit. The group may have one kind, and its
// Dir is relative to the project's root.
type SentStart struct {
	Group  NewGroup `json:"group"`
	Commit string   `json:"commit"`
	Sent   Sent     `json:"sent"`
	// Env has the variables that the person has named.
	Env Env `json:"env,omitempty"`
}

// Collection asks for the work that a merge would land.
type Collection struct {
	Merge
	Has Inventory `json:"has"`
}

// Collected is an agent's own work: what has changed from Fork to Tip.
type Collected struct {
	Fork string `json:"fork"`
	Tip  string `json:"tip"`
	// Commits are to be made again on the target, oldest first. The last is Tip.
	Commits []CollectedCommit `json:"commits"`
}

// CollectedCommit has the message that the commit is to get.
type CollectedCommit struct {
	Hash    string `json:"hash"`
	Message string `json:"message"`
}

// LandOrder asks for collected work to be put on the branch Into.
type LandOrder struct {
	Merge
	Work Collected `json:"work"`
}

// LandOutcome is a merge that was made, unless it has Conflicts.
type LandOutcome struct {
	Merged
	// Already means that all of the work was here before.
	Already bool `json:"already,omitempty"`
	// Before is the target as it was, with any uncommitted work, which a check sees too.
	Before Snapshot `json:"before"`
	// Uncommitted are the files in which the agent has changed uncommitted work. They are
	// merged in the checkout alone.
	Uncommitted []string `json:"uncommitted,omitempty"`
	// Conflicts are the files that cannot be merged with Before.
	Conflicts []string `json:"conflicts,omitempty"`
}

// LandedWork is a worktree's work up to Tip, now on the branch Into of its origin.
type LandedWork struct {
	Worktree string `json:"worktree"`
	Tip      string `json:"tip"`
	Into     string `json:"into"`
}

// ReturnedConflict describes a pack with the files that a worktree's work conflicts with.
type ReturnedConflict struct {
	Worktree string   `json:"worktree"`
	Against  Snapshot `json:"against"`
	Files    []string `json:"files"`
}
