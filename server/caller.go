package server

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/user"
	"slices"
	"strconv"
	"strings"

	"conduit/agent"
	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/ptyhost"
)

// caller is who is at the other end of a connection.
type caller struct {
	pid, uid int
	// inside means under this server's holder or, by the caller's own word, under another.
	inside bool
	// held means under this server's holder.
	held bool
	// pane is the agent or shell that the caller runs under. A held caller with
	// no pane is a stray, or something that the server itself started.
	pane     *agent.Agent
	readOnly bool
	// declared is what the caller says that it runs under, on its own machine.
	declared rpc.Standing
}

func (s *server) identify(socket *net.UnixConn, hello rpc.Hello) (caller, error) {
	pid, uid, err := ptyhost.Peer(socket)
	if err != nil {
		return caller{}, err
	}
	if uid != os.Getuid() && uid != 0 {
		return caller{}, errors.New("this server belongs to another user")
	}
	line, err := ptyhost.Ancestry(pid)
	if err != nil {
		return caller{}, err
	}
	who := caller{pid: pid, uid: uid, readOnly: hello.ReadOnly, declared: hello.Under}
	if i := slices.Index(line, s.host.HolderPID); i > 0 {
		who.held, who.pane = true, s.fleet.ByPID(line[i-1])
	}
	who.inside = who.standing() != rpc.Outside
	return who, nil
}

// standing can change, as when an agent is started in a shell pane.
func (c caller) standing() rpc.Standing {
	seen := rpc.UnderAgent
	switch {
	case !c.held:
		seen = rpc.Outside
	case c.pane != nil && c.pane.Info().Guard == api.GuardNone:
		seen = rpc.UnderShell
	}
	return seen.Lower(c.declared)
}

// underAgent reports whether a program, and not a person at a shell, may be calling.
func (c caller) underAgent() bool { return c.standing() == rpc.UnderAgent }

// A right refuses the callers that do not have it.
type right func(caller) error

func toRead(caller) error { return nil }

// toSpeak is to send messages and write notes, which agents may.
func toSpeak(c caller) error {
	if c.readOnly {
		return errors.New("this client is read-only")
	}
	return nil
}

// toManage is to start, stop and type into panes, which a person's shell pane may.
func toManage(c caller) error {
	if c.underAgent() {
		return errors.New("an agent may not start, stop, change or type into panes; ask the person to do it")
	}
	return toSpeak(c)
}

func toAttach(c caller) error {
	if c.inside {
		return errors.New("this is already inside Conduit, and nothing started in a pane may attach; use another terminal")
	}
	return nil
}

func toDecide(c caller) error {
	if c.inside {
		return errors.New("only a person decides, and this runs inside a Conduit pane; use the gate's dialog, or a terminal outside Conduit")
	}
	return toSpeak(c)
}

// sender is the label on the caller's messages.
func (c caller) sender() string {
	switch {
	case !c.underAgent():
		return agent.FromUser
	case c.pane == nil:
		return "Unknown program"
	}
	return "Agent " + c.pane.Info().Name
}

// decider is the caller as the audit log names it.
func (s *session) decider() api.Decider {
	by := api.Decider{By: "uid " + strconv.Itoa(s.uid), From: "cli"}
	if account, err := user.LookupId(strconv.Itoa(s.uid)); err == nil {
		by.By = account.Username
	}
	if s.terminal.Load() != nil {
		by.From = "tui"
	}
	by.From += fmt.Sprintf(", pid %d", s.pid)
	if s.hello.Relayed {
		by.From += ", relayed"
	}
	for _, entry := range s.hello.Env {
		if connection, ok := strings.CutPrefix(entry, "SSH_CONNECTION="); ok {
			address, _, _ := strings.Cut(connection, " ")
			by.From += ", ssh from " + address
		}
	}
	return by
}
