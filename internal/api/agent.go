package api

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"time"
	"unicode"

	"conduit/internal/rpc"
)

// Methods on agents. An agent is named by its ID, its name or "project/name".
const (
	ListAgents  rpc.Method[rpc.None, []Agent] = "agent.list"
	ListKinds   rpc.Method[rpc.None, []Kind]  = "agent.kinds"
	StartAgent  rpc.Method[NewAgent, Agent]   = "agent.start"
	RenameAgent rpc.Method[Rename, rpc.None]  = "agent.rename"
	// FindAgent returns the agent that a name means.
	FindAgent rpc.Method[string, Agent] = "agent.find"
	// SetTask replaces what an agent is shown to be working on.
	SetTask rpc.Method[Task, rpc.None] = "agent.task"
	// StopAgent ends the agent's whole process tree and keeps its screen.
	StopAgent rpc.Method[string, rpc.None] = "agent.stop"
	// RestartAgent starts it again, resuming its conversation.
	RestartAgent rpc.Method[string, Agent] = "agent.restart"
	// RemoveAgent forgets an agent, and removes its worktree unless that is in use or holds work.
	RemoveAgent rpc.Method[Removal, RemovalReport] = "agent.remove"
	SendMessage rpc.Method[Message, Delivery]      = "agent.send"
	// DeliverNow stops queued messages from waiting for the person's draft.
	DeliverNow rpc.Method[string, rpc.None]  = "agent.deliver"
	TypeKeys   rpc.Method[Keys, rpc.None]    = "agent.keys"
	Capture    rpc.Method[Excerpt, []string] = "agent.capture"
	// SetLog starts or stops logging a pane, and returns the file's path.
	SetLog rpc.Method[LogChoice, string] = "agent.log"
	// StartShellAgent makes the caller, in a shell pane, an agent with its hook.
	StartShellAgent rpc.Method[ShellAgent, Command] = "agent.guest"
	// WaitAgent returns once the agent is in one of the states.
	WaitAgent rpc.Method[Wait, Agent] = "agent.wait"
)

// State is what an agent is doing.
type State string

// The states of an agent.
const (
	Starting State = "starting"
	Running  State = "running"
	// AwaitingInput is an agent that wants words from the person, with no gate open.
	AwaitingInput State = "awaiting_input"
	Idle          State = "idle"
	// Gated is an agent with a gate open, of any source but a proposal.
	Gated  State = "gated"
	Exited State = "exited"
)

// States lists every State.
var States = []State{Starting, Running, AwaitingInput, Idle, Gated, Exited}

// Guard is how an agent's commands are watched.
type Guard string

// The guards, strongest first.
const (
	// GuardHook holds a command before it runs.
	GuardHook Guard = "hook"
	// GuardScreen freezes the agent when it prints one, perhaps too late.
	GuardScreen Guard = "screen"
	GuardNone   Guard = "none"
)

// Mark is a result of an agent's turn that the person has not looked at yet.
type Mark string

// News is an agent's latest Mark and its time, whoever has looked at it since.
type News struct {
	Mark Mark
	At   time.Time
}

// The marks. The zero Mark means that there is nothing unseen.
const (
	Finished Mark = "finished"
	Failed   Mark = "failed"
)

// Agent is a pane as clients see it. Its strings may come from the program in
// the pane: pass them through Visible before showing them.
type Agent struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	Project   string `json:"project"`
	ProjectID string `json:"project_id"`
	Kind      string `json:"kind"`
	PID       int    `json:"pid"`
	Dir       string `json:"dir"`
	// Task is the prompt that began its work, or what the person has set.
	Task   string `json:"task"`
	Branch string `json:"branch"`
	State  State  `json:"state"`
	// Exact is false where State is guessed from the flow of output.
	Exact bool  `json:"exact"`
	Guard Guard `json:"guard"`
	// Flag is the zero one if it has none.
	Flag AgentFlag `json:"flag,omitzero"`
	// CommandGuard means that what its scripts start is judged too.
	CommandGuard bool `json:"command_guard"`
	// ExitCode is null while it runs, and when nobody saw it end.
	ExitCode *int `json:"exit_code"`
	// Since is when State began.
	Since time.Time `json:"since"`
	// Mark stays until a client focuses the pane.
	Mark Mark `json:"mark,omitempty"`
	// News and RangAt are what the server makes each named person's Mark and Rang from.
	News   News      `json:"-"`
	RangAt time.Time `json:"-"`
	// Rang means that it has rung or sent a notice, and stays until a client focuses the pane.
	Rang bool `json:"rang,omitempty"`
	// Log is the file that its output is logged to, if any.
	Log string `json:"log,omitempty"`
	// Ending is how its latest turn or run ended, even if a client had the pane in focus.
	Ending Mark `json:"ending,omitempty"`
	// Error is why its latest turn failed, if it did.
	Error string `json:"error"`
	// Pending means that it has been given a prompt on which it has yet to start.
	Pending bool `json:"pending,omitempty"`
	// Frozen means that its processes are stopped and input is dropped.
	Frozen bool `json:"frozen,omitempty"`
	// Draft means that the person has typed text and not sent it.
	Draft bool `json:"draft,omitempty"`
	// Queued counts messages that wait for delivery.
	Queued int `json:"queued,omitempty"`
	// Need says why the Supervisor has marked it as needing the person.
	Need string `json:"need,omitempty"`
	// Note is what an RPC agent last asked to have shown in its title.
	Note string `json:"note,omitempty"`
	// Limited means that it has used up a window of its account's allowance.
	Limited bool `json:"limited,omitempty"`
	// AutoContinue is set while a usage limit has stopped an agent that is set to go on.
	AutoContinue AutoContinue `json:"auto_continue,omitzero"`
	// Suspended is set for an agent that ended because Conduit did, and not because it
	// exited or was stopped. "Resume all" restarts these.
	Suspended bool `json:"suspended,omitempty"`
	// Base is the commit that its checkout was at when it first started.
	Base string `json:"base,omitempty"`
	// Group is shared by the agents that were started together, on one prompt.
	Group string `json:"group,omitempty"`
	// Command is the program in the foreground of a shell that runs no agent.
	Command string `json:"command,omitempty"`
	// Placement is set for a split or popup shell, and Beside is then the ID of the agent
	// that it was opened from, if any.
	Placement Placement `json:"placement,omitempty"`
	Beside    string    `json:"beside,omitempty"`
	// Port is the CONDUIT_PORT that it was last started with.
	Port Port `json:"port"`
	// Warning is a fault that the person should know of, such as a lost message.
	Warning string `json:"warning,omitempty"`
	Result
}

// Equal reports whether a client would see no difference.
func (a Agent) Equal(b Agent) bool { return reflect.DeepEqual(a, b) }

// Kind is a program that Conduit knows how to host.
type Kind struct {
	Name      string `json:"name"`
	Title     string `json:"title"`
	Installed bool   `json:"installed"`
	Install   string `json:"install,omitempty"`
	// Version is the installed one, if that is known. Warning says so if its guard is weaker.
	Version string `json:"version,omitempty"`
	Warning string `json:"warning,omitempty"`
	// Missing names the variables that it needs and the caller has not set.
	Missing []string `json:"missing,omitempty"`
	// Permissions has the program's own flags for each mode that it offers.
	Permissions map[Permissions][]string `json:"permissions,omitempty"`
}

// Size is a pane's size in cells.
type Size struct {
	Cols int `json:"cols"`
	Rows int `json:"rows"`
}

// NewAgent describes an agent to start. Only Kind is required.
type NewAgent struct {
	Kind string `json:"kind"`
	Name string `json:"name,omitempty"`
	// Project defaults to the one that holds Dir, and Dir to the project's
	// directory or else the caller's.
	Project string `json:"project,omitempty"`
	Dir     string `json:"dir,omitempty"`
	// Beside names an agent whose project and current directory to start in.
	Beside string   `json:"beside,omitempty"`
	Size   Size     `json:"size,omitzero"`
	Prompt string   `json:"prompt,omitempty"`
	Args   []string `json:"args,omitempty"`
	// Placement makes a shell a split or a popup.
	Placement Placement `json:"placement,omitempty"`
	// Permissions defaults to what the program's own settings say.
	Permissions Permissions `json:"permissions,omitempty"`
	// Worktree gives it a branch and a checkout of its own, starting from Base,
	// which defaults to what the project has checked out.
	Worktree bool   `json:"worktree,omitempty"`
	Base     string `json:"base,omitempty"`
	// Branch implies Worktree. It is made, or taken up if it is here or on a remote.
	Branch string `json:"branch,omitempty"`
	// Group is set by the server alone.
	Group string `json:"-"`
	// Sent and Env come with a project from another machine, and are set by the server too.
	Sent *Sent `json:"-"`
	Env  Env   `json:"-"`
}

// Removal forgets an agent. A running one is refused, unless Force stops it.
type Removal struct {
	Agent string `json:"agent"`
	Force bool   `json:"force,omitempty"`
}

// MaxText is the size, in bytes, past which a message or an answer is refused.
const MaxText = 64 << 10

// CheckText refuses a message that is empty or too long.
func CheckText(text string) error {
	switch {
	case len(text) > MaxText:
		return fmt.Errorf("the message is %d KB, and the limit is %d KB; put it in a file and send the path", len(text)>>10, MaxText>>10)
	case !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsSpace(r) && !unicode.IsControl(r) }):
		return errors.New("the message is empty")
	}
	return nil
}

// Message is text for an agent's queue.
type Message struct {
	Agent string `json:"agent"`
	Text  string `json:"text"`
	// ID, if set, makes the call safe to repeat: a message with that ID is queued once.
	ID string `json:"id,omitempty"`
}

// Task is what an agent is working on. An empty Text lets its next prompt say.
type Task struct {
	Agent string `json:"agent"`
	Text  string `json:"text"`
}

// Delivery says what became of a message by the time the call returned.
type Delivery struct {
	Delivered bool `json:"delivered"`
	// Waiting says what an undelivered message waits for.
	Waiting string `json:"waiting,omitempty"`
}

// Keys are typed as `tmux send-keys` would: key names, or else literal text.
type Keys struct {
	Agent string   `json:"agent"`
	Keys  []string `json:"keys"`
	// Literal types key names as text too.
	Literal bool `json:"literal,omitempty"`
}

// Excerpt selects an agent's screen, with or without its history.
type Excerpt struct {
	Agent   string `json:"agent"`
	History bool   `json:"history,omitempty"`
	// Styled asks for rows in the format of Screen.Rows.
	Styled bool `json:"styled,omitempty"`
}

// LogChoice says where to log a pane's output. With no File, the server chooses one.
type LogChoice struct {
	Agent string `json:"agent"`
	File  string `json:"file,omitempty"`
	Off   bool   `json:"off,omitempty"`
}

// Wait names the states that end a wait.
type Wait struct {
	Agent  string  `json:"agent"`
	States []State `json:"states"`
}

// ShellAgent is an agent whose name the person typed in a shell pane.
type ShellAgent struct {
	Kind string   `json:"kind"`
	Args []string `json:"args,omitempty"`
}

// Command is a program for the caller to exec.
type Command struct {
	Path string   `json:"path"`
	Args []string `json:"args"`
	Env  []string `json:"env"`
}

// Guards names all that guard it, such as "command+hook".
func (a Agent) Guards() string {
	if a.CommandGuard {
		return "command+" + string(a.Guard)
	}
	return string(a.Guard)
}
