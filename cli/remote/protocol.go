// Package remote reaches a Conduit on another machine through the standard input
// and output of `conduit relay`, which ssh or a shell prefix runs there.
//
// The relay announces itself, reads one request, and then either joins the link
// to its server or runs one command. Directory, environment and person are the relay's.
// Nothing that a person typed enters a shell line, no port is opened, and each
// end gives up on a link that has gone silent.
package remote

import (
	"encoding/json"
	"syscall"

	"conduit/internal/api"
	"conduit/internal/rpc"
)

// RelayCommand is the command that serves a link.
const RelayCommand = "relay"

// marker comes before the announcement. Whatever precedes it is a login script's.
const marker = "conduit-relay:"

// announcement is the relay's first line, which stays the same in every protocol.
// All after it is a link.
type announcement struct {
	Protocol int    `json:"protocol"`
	Version  string `json:"version"`
}

// request is the client's first line.
type request struct {
	// Command, if set, is run. Otherwise the link is joined to the server.
	Command *invocation `json:"command,omitempty"`
	// Start lets the relay start a server.
	Start bool `json:"start,omitempty"`
}

// answer is the relay's reply to a request. After one with no error come RPC
// messages, or for a command, events.
type answer struct {
	Error    string `json:"fault,omitempty"`
	NoServer bool   `json:"no_server,omitempty"`
}

// invocation is a command line for the relay's own binary.
type invocation struct {
	Args  []string        `json:"args"`
	Under rpc.CallerScope `json:"under,omitempty"`
	// Input says that standard input will follow.
	Input bool `json:"input,omitempty"`
	// Terminal is set if standard output is one.
	Terminal *terminal `json:"terminal,omitempty"`
}

// terminal describes the client's, for the one that stands in for it.
type terminal struct {
	Type      string   `json:"type"`
	TrueColor bool     `json:"true_color,omitempty"`
	Size      api.Size `json:"size"`
	// Stdin and Stderr say which other streams are this terminal.
	Stdin  bool `json:"stdin,omitempty"`
	Stderr bool `json:"stderr,omitempty"`
}

// event is one thing that happens while a command runs.
type event struct {
	// From the client.
	Stdin  []byte         `json:"stdin,omitempty"`
	EOF    bool           `json:"eof,omitempty"`
	Signal syscall.Signal `json:"signal,omitempty"` // only those with one number everywhere
	Resize *api.Size      `json:"resize,omitempty"`

	// From the relay.
	Stdout []byte `json:"stdout,omitempty"`
	Stderr []byte `json:"stderr,omitempty"`
	Exit   *int   `json:"exit,omitempty"`
}

func send[T any](l *link, message T) error { return json.NewEncoder(l).Encode(message) }

func receive[T any](l *link) (message T, err error) {
	line, err := l.ReadBytes('\n')
	if err == nil {
		err = json.Unmarshal(line, &message)
	}
	return message, err
}

// eventWriter sends what is written to it, in the events that wrap makes.
type eventWriter struct {
	link *link
	wrap func([]byte) event
}

func (w eventWriter) Write(p []byte) (int, error) {
	if err := send(w.link, w.wrap(p)); err != nil {
		return 0, err
	}
	return len(p), nil
}
