// Package cli is Conduit's commands: each parses, calls and prints.
//
// The exit status is 0 when done, 1 when refused or failed, and 2 for wrong usage.
// Errors go to standard error. Every listing takes --json and then prints one
// array. Text that came from an agent is printed with its control characters shown.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"conduit/cli/remote"
	"conduit/internal/textfmt"
	"conduit/store"
)

// app is what all commands share.
type app struct {
	paths   store.Paths
	project string
	out     io.Writer
	args    []string
	target  target
	// machine is the target, once a command runs. Without one it is nil.
	machine *remote.Machine
	// parsed is set once the arguments are accepted: an error before it is one of usage.
	parsed bool
}

// usageError is wrong usage that a command finds for itself.
type usageError struct{ error }

// exitStatus is a failure whose message is printed already.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

// Main runs the command line and returns the exit status.
func Main() int {
	a := &app{out: os.Stdout, args: arguments()}
	root := a.root()
	root.SetArgs(a.args)
	if a.completing() {
		a.addCompletions(root)
	}
	command, err := root.ExecuteContextC(context.Background())
	if err == nil {
		return 0
	}
	if status, printed := errors.AsType[exitStatus](err); printed {
		return int(status)
	}
	fmt.Fprintln(os.Stderr, "conduit:", textfmt.Visible(err.Error()))
	if _, usage := errors.AsType[usageError](err); usage || !a.parsed {
		fmt.Fprintf(os.Stderr, "See `%s --help`.\n", command.CommandPath())
		if !onBoard(command) {
			return 2
		}
	}
	return 1
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "conduit",
		Short: "Run coding agents side by side, and be interrupted only for a decision",
		Long: `Conduit runs coding agents side by side in one terminal. It holds an agent before
it does something expensive to undo, and interrupts you only for a decision.

With no command it opens the project that you are in. Agents run on when you leave.
An AGENT is a name, or project/name. On a listed host it is host:name.`,
		Version:       Version(),
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(command *cobra.Command, _ []string) (err error) {
			if err := errors.Join(command.ValidateRequiredFlags(), command.ValidateFlagGroups()); err != nil {
				return err
			}
			a.parsed = true
			if command.Annotations[noStateDir] == "" {
				a.paths, err = store.Locate()
			}
			return err
		},
		RunE: func(command *cobra.Command, _ []string) error { return a.attach(command.Context(), attachOptions{}) },
	}
	root.PersistentFlags().StringVar(&a.project, "project", "", "work in the project with this `name`, not the current directory's")
	a.targetFlags(root)

	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, command := range commands {
			command.GroupID = title
			root.AddCommand(command)
		}
	}
	cobra.EnableCommandSorting = false
	group("Sessions", a.attachCommand(), a.demoCommand(), a.projectCommand(), a.hostCommand())
	group("Agents", a.newCommand(), a.upCommand(), a.compareCommand(), a.keepCommand(), a.kindsCommand(), a.lsCommand(), a.sendCommand(), a.keysCommand(), a.captureCommand(), a.logCommand(),
		a.waitCommand(), a.taskCommand(), a.renameCommand(), a.stopCommand(), a.restartCommand(), a.rmCommand(), a.usageCommand(), a.autoContinueCommand())
	group("Worktrees", a.worktreeCommands()...)
	group("History", a.turnsCommand(), a.rewindCommand(), takesText(a.searchCommand()), a.historyCommand())
	group("Decisions", a.gatesCommand(), a.approveCommand(), a.rejectCommand(), a.answerCommand(), a.auditCommand(),
		a.undoCommand(), a.explainCommand(), a.policyCommand())
	group("Team", a.teamCommands()...)
	group("Workflows", a.boardCommand())
	group("Models", append(a.keeperCommands(), a.voiceCommand(), a.supervisorCommand(), a.doctorCommand())...)
	group("Server", a.serverCommand(), a.killServerCommand(), a.relayCommand(), a.versionCommand())
	group("People", a.peopleCommand())
	root.AddCommand(a.internalCommands()...)
	addCompletionCommand(root, "Server")
	a.routeCommands(root)
	return root
}
