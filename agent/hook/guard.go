package hook

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"
	"time"

	"conduit/internal/api"
	"conduit/internal/textfmt"
)

// GuardCommand is the hidden first argument of `conduit guard SOCKET PROGRAM [ARGS…]`, which
// a shim of the command guard runs. It exits with 0 if the program may run.
const GuardCommand = "guard"

// paneVariable is ptyhost.PaneVariable, whose package is too slow to start.
const paneVariable = "CONDUIT_PANE"

// refuseCommand is the status of a shell's command that was found and could not be run.
const refuseCommand = 126

// targetVariables say where a command acts, and hold no secret.
const targetVariables = "KUBECONFIG HELM_KUBECONTEXT HELM_NAMESPACE PGHOST PGPORT PGDATABASE MYSQL_HOST MYSQL_TCP_PORT " +
	"GIT_DIR GIT_WORK_TREE AWS_PROFILE TF_WORKSPACE DOCKER_HOST DOCKER_CONTEXT RAILS_ENV MIX_ENV"

// guard asks about a command. Env is the shim's.
func (h hook) guard(socket string, args []string, env api.Env) (status int) {
	dir, _ := syscall.Getwd() // it may have been deleted
	command := api.GuardedCommand{Request: rand.Text(), Dir: []byte(dir)}
	for _, arg := range args {
		command.Args = append(command.Args, []byte(arg))
	}
	for name := range strings.FieldsSeq(targetVariables) {
		if value := env.Get(name); value != "" {
			command.Env = append(command.Env, name+"="+value)
		}
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	go cancelWhenOrphaned(ctx, cancel)
	refusal, err := callThroughRestarts(ctx, h.dial, socket, api.GuardCommand, command)
	switch {
	case errors.Is(err, syscall.EPERM), errors.Is(err, syscall.EACCES):
		return 0 // the agent's own sandbox is in the way, and is the guard
	case err != nil && env.Get(paneVariable) == "":
		return 0 // the PATH has been copied out of a pane
	case err != nil:
		refusal = "it could not be checked, so it was not run: " + err.Error()
	case refusal == "":
		return 0
	}
	fmt.Fprintf(h.stderr, "conduit: %s: %s\n", textfmt.VisibleLine(args[0]), textfmt.Visible(refusal))
	return refuseCommand
}

// cancelWhenOrphaned ends the wait of a shim that has been killed, as by a time limit.
func cancelWhenOrphaned(ctx context.Context, cancel func()) {
	for shim := os.Getppid(); os.Getppid() == shim && ctx.Err() == nil; {
		time.Sleep(250 * time.Millisecond)
	}
	cancel()
}
