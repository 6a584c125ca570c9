package remote

import (
	"context"
	"os"
	"slices"
	"strings"
	"syscall"

	"conduit/ptyhost"
	"conduit/wire"
)

// relayedVariable marks a command that a relay runs, and all that it starts. Its
// value is what the client declared.
const relayedVariable = "CONDUIT_RELAYED"

// Hello is the greeting of this process, with any declaration that a relay passed on.
func Hello() wire.Hello {
	dir, _ := os.Getwd() // a deleted directory is no project, which the server says
	under, relayed := os.LookupEnv(relayedVariable)
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, relayedVariable+"=") })
	return wire.Hello{Dir: dir, Env: env, Relayed: relayed, Under: wire.Standing(under)}
}

// Disown is for a holder, which outlives the relayed command that started it.
func Disown() error { return os.Unsetenv(relayedVariable) }

// Standing says what this process runs under, for another machine's server, which
// cannot see that. The process tree shows any holder, and only the one that listens
// on socket can vouch that its pane is a person's shell.
func Standing(ctx context.Context, socket string) wire.Standing {
	standing := Hello().Under
	line, err := ptyhost.Ancestry(os.Getpid())
	if err != nil {
		return wire.UnderAgent
	}
	for _, pid := range line {
		if isHolder(pid) {
			standing = standing.Lower(standingUnder(ctx, pid, socket))
		}
	}
	return standing
}

func isHolder(pid int) bool {
	args := ptyhost.CommandLine(pid)
	group, _ := syscall.Getpgid(pid)
	return len(args) == 2 && args[1] == ptyhost.HolderCommand && group == pid
}

func standingUnder(ctx context.Context, holder int, socket string) wire.Standing {
	conn, err := wire.Dial(socket)
	if err != nil {
		return wire.UnderAgent
	}
	client, err := wire.Connect(ctx, conn, wire.Hello{})
	if err != nil {
		return wire.UnderAgent
	}
	defer client.Close()
	if client.Server.HolderPID == holder && client.Server.Under == wire.UnderShell {
		return wire.UnderShell
	}
	return wire.UnderAgent
}
