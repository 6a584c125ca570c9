package remote

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"syscall"

	"conduit/internal/rpc"
	"conduit/ptyhost"
)

// relayedVariable marks a command that a relay runs, and all that it starts. Its
// value is what the client declared.
const relayedVariable = "CONDUIT_RELAYED"

// personVariable goes with it, and holds ROLE:NAME. Both are empty for the unnamed owner.
const personVariable = "CONDUIT_RELAYED_FOR"

func personEntry(p rpc.Person) string { return personVariable + "=" + string(p.Role) + ":" + p.Name }

// Hello is the greeting of this process, with any declaration and person that a relay passed on.
func Hello() rpc.Hello {
	dir, _ := os.Getwd() // a deleted directory is no project, which the server says
	under, relayed := os.LookupEnv(relayedVariable)
	role, name, _ := strings.Cut(os.Getenv(personVariable), ":")
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		variable, _, _ := strings.Cut(entry, "=")
		return variable == relayedVariable || variable == personVariable
	})
	return rpc.Hello{Dir: dir, Env: env, Relayed: relayed, Under: rpc.CallerScope(under), Person: rpc.Person{Name: name, Role: rpc.Role(role)}}
}

// ClearRelayed removes both variables. A holder calls it, since it outlives the relayed
// command that started it.
func ClearRelayed() error {
	return errors.Join(os.Unsetenv(relayedVariable), os.Unsetenv(personVariable))
}

// checkMayLeave keeps a command that runs for a viewer or a reviewer on this machine, since
// it would reach another with the owner's ssh keys.
func checkMayLeave() error {
	if person := Hello().Person; !person.Has(rpc.Owner) {
		return person.MayNot("go on to another machine")
	}
	return nil
}

// CallerScope says whether this process runs in an agent's pane, in a shell pane, or outside
// Conduit, since another machine's server cannot see that. Any holder among its ancestors
// counts as an agent's, unless the server on socket says that the pane is a shell.
func CallerScope(ctx context.Context, socket string) rpc.CallerScope {
	scope := Hello().Under
	line, err := ptyhost.Ancestry(os.Getpid())
	if err != nil {
		return rpc.UnderAgent
	}
	for _, pid := range line {
		if isHolder(pid) {
			scope = scope.Lower(scopeUnder(ctx, pid, socket))
		}
	}
	return scope
}

func isHolder(pid int) bool {
	args := ptyhost.CommandLine(pid)
	group, _ := syscall.Getpgid(pid)
	return len(args) == 2 && args[1] == ptyhost.HolderCommand && group == pid
}

func scopeUnder(ctx context.Context, holder int, socket string) rpc.CallerScope {
	conn, err := rpc.Dial(socket)
	if err != nil {
		return rpc.UnderAgent
	}
	client, err := rpc.Connect(ctx, conn, rpc.Hello{})
	if err != nil {
		return rpc.UnderAgent
	}
	defer client.Close()
	if client.Server.HolderPID == holder && client.Server.Under == rpc.UnderShell {
		return rpc.UnderShell
	}
	return rpc.UnderAgent
}
