package rpc

// Greet opens every connection.
const Greet Method[Hello, Welcome] = "hello"

// Hello describes the caller. It cannot raise the caller's rights: the server learns who
// calls from the kernel.
type Hello struct {
	Protocol int `json:"protocol"`
	// Dir picks the current project, unless Project names one.
	Dir     string `json:"dir,omitempty"`
	Project string `json:"project,omitempty"`
	// Env is given to agents started on this connection, and never stored.
	Env []string `json:"env,omitempty"`
	// ReadOnly gives up the right to change anything.
	ReadOnly bool `json:"read_only,omitempty"`
	// Relayed says that the caller is on another machine.
	Relayed bool `json:"relayed,omitempty"`
	// Under is what a relayed caller runs inside on its own machine. The server lowers
	// the caller's rights to match.
	Under CallerScope `json:"under,omitempty"`
	// Person is set by the relay, from its forced command, whatever its client has said.
	Person Person `json:"person,omitzero"`
}

// CallerScope says whether a caller runs outside Conduit, in a shell pane or under an
// agent. An unknown value counts as UnderAgent.
type CallerScope string

// The values, from most rights to fewest.
const (
	Outside    CallerScope = ""
	UnderShell CallerScope = "shell"
	UnderAgent CallerScope = "agent"
)

// Lower returns whichever of the two has fewer rights.
func (s CallerScope) Lower(other CallerScope) CallerScope {
	switch {
	case s == Outside && other == Outside:
		return Outside
	case (s == Outside || s == UnderShell) && (other == Outside || other == UnderShell):
		return UnderShell
	}
	return UnderAgent
}

// Welcome describes the server.
type Welcome struct {
	PID       int    `json:"pid"`
	HolderPID int    `json:"holder_pid"`
	Version   string `json:"version"`
	// Instance is the same on two connections only if they reach one server.
	Instance string `json:"instance,omitempty"`
	// Under is what the server has found this caller to run inside.
	Under CallerScope `json:"under,omitempty"`
	// Person is whom the server takes this caller for.
	Person Person `json:"person,omitzero"`
	// Warnings name stored files that were damaged. They are given once.
	Warnings []string `json:"warnings,omitempty"`
}
