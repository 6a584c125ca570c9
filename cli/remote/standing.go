package remote

import (
	"context"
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

// Hello is the greeting of this process, with any declaration that a relay passed on.
func Hello() rpc.Hello {
	dir, _ := os.Getwd() // a deleted directory is no project, which the server says
	under, relayed := os.LookupEnv(relayedVariable)
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, relayedVariable+"=") })
	return rpc.Hello{Dir: dir, Env: env, Relayed: relayed, Under: rpc.Standing(under)}
}

// Disown is for a holder, which outlives the relayed command that started it.
func Disown() error { return os.Unsetenv(relayedVariable) }

// Standing says what this process runs under, for another machine's server, which
// cannot see that. The process tree shows any holder, and only the one that listens
// on socket can vouch that its pane is a person's shell.
func Standing(ctx context.Context, socket string) rpc.Standing {
	standing := Hello().Under
	line, err := ptyhost.Ancestry(os.Getpid())
	if err != nil {
		return rpc.UnderAgent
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

func standingUnder(ctx context.Context, holder int, socket string) rpc.Standing {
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
