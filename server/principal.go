package server

import (
	"errors"
	"net"
	"os"
	"slices"

	"conduit/agent"
	"conduit/agent/inbox"
	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/ptyhost"
	"conduit/workspace/team"
)

// principal is who is at the other end of a connection. Rights depend on nothing else.
type principal struct {
	pid, uid int
	// underHolder means that it descends from this server's holder.
	underHolder bool
	// pane is the agent or shell that it runs under. With none, a process under the
	// holder is a stray, or something that the server itself has started.
	pane *agent.Agent
	// ancestry is the caller and its parents, up to the pane's first process.
	ancestry []int

	// readOnly and declared are the caller's own word, which can only lower its rights.
	readOnly bool
	// declared is what it runs under on its own machine.
	declared rpc.CallerScope
	// person is the word of the relay that an ssh key is forced to run. Any other caller
	// has the account, and so is an owner.
	person rpc.Person
}

func identify(socket *net.UnixConn, hello rpc.Hello, holderPID int, fleet *agent.Fleet) (principal, error) {
	pid, uid, err := ptyhost.Peer(socket)
	if err != nil {
		return principal{}, err
	}
	if uid != os.Getuid() && uid != 0 {
		return principal{}, errors.New("this server belongs to another user")
	}
	if hello.Person != (rpc.Person{}) {
		if err := team.CheckPersonName(hello.Person.Name); err != nil {
			return principal{}, err
		}
	}
	ancestry, err := ptyhost.Ancestry(pid)
	if err != nil {
		return principal{}, err
	}
	who := principal{pid: pid, uid: uid, readOnly: hello.ReadOnly, declared: hello.Under, person: hello.Person}
	if i := slices.Index(ancestry, holderPID); i > 0 {
		who.underHolder = true
		who.ancestry = ancestry[:i]
		who.pane = fleet.ByPID(ancestry[i-1])
	}
	return who, nil
}

// scope is what it runs under. That can change, as when an agent starts in a shell pane.
func (p principal) scope() rpc.CallerScope {
	seen := rpc.UnderAgent
	switch {
	case !p.underHolder:
		seen = rpc.Outside
	case p.pane != nil && p.pane.Info().Guard == api.GuardNone:
		seen = rpc.UnderShell
	}
	return seen.Lower(p.declared)
}

// inside reports whether it runs in a pane, of this Conduit or of another.
func (p principal) inside() bool { return p.scope() != rpc.Outside }

// underAgent reports whether a program, and not a person at a shell, may be calling.
func (p principal) underAgent() bool { return p.scope() == rpc.UnderAgent }

// owns reports whether it has the owner's role, and has not given that up.
func (p principal) owns() bool { return p.person.Has(rpc.Owner) && !p.readOnly }

// label starts its messages.
func (p principal) label() string {
	switch {
	case !p.underAgent():
		return inbox.FromPerson(p.person.Name)
	case p.pane == nil:
		return "Unknown program"
	}
	return "Agent " + p.pane.Info().Name
}
