package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"conduit/cli/remote"
	"conduit/internal/api"
	"conduit/internal/textfmt"
)

func (a *app) lsCommand() *cobra.Command {
	return hostListing(a, "ls", "List agents", table[api.Agent]{
		columns: "NAME PROJECT KIND STATE GUARD BRANCH TASK",
		empty:   "No agents. Start one with `conduit new claude`.",
		row: func(a api.Agent) []string {
			return []string{a.Name, a.Project, a.Kind, stateText(a) + flagSuffix(a.Flag.Kind), a.Guards(), a.Branch, taskText(a)}
		},
		more: func(a api.Agent) []string { return slices.Concat(resultLines(a), agentFlagLines(a), noticeLines(a)) },
	}, api.ListAgents, func(host remote.Status) []api.Agent { return host.Agents })
}

// resultLines say what has come of an agent's work, and what it said last.
func resultLines(a api.Agent) (lines []string) {
	facts := []string{a.Changes.String()}
	if a.Check != "" {
		facts = append(facts, "check "+string(a.Check))
	}
	if with := a.ConflictsWith(); len(with) > 0 {
		facts = append(facts, "conflicts with "+strings.Join(with, " and "))
	}
	facts = append(facts, string(a.Landing), a.PullRequest.String())
	if !a.RepliedAt.IsZero() {
		facts = append(facts, time.Since(a.RepliedAt).Round(time.Second).String()+" ago")
	}
	facts = slices.DeleteFunc(facts, func(fact string) bool { return fact == "" })
	if len(facts) > 0 {
		lines = append(lines, strings.Join(facts, ", "))
	}
	if a.LastReply != "" {
		lines = append(lines, "> "+excerpt(a.LastReply))
	}
	return lines
}

// noticeLines give an agent's warning, and say when it goes on after a usage limit.
func noticeLines(a api.Agent) (lines []string) {
	if a.Warning != "" {
		lines = append(lines, "! "+a.Warning)
	}
	if a.AutoContinue.On {
		lines = append(lines, "limit reached; "+a.AutoContinue.String())
	}
	return lines
}

func agentFlagLines(a api.Agent) []string {
	switch {
	case a.Flag.Kind == "":
		return nil
	case a.Flag.More > 0:
		return []string{fmt.Sprintf("%s (turn %d, +%d more)", flagLine(a.Flag.TurnFlag), a.Flag.Turn, a.Flag.More)}
	}
	return []string{fmt.Sprintf("%s (turn %d)", flagLine(a.Flag.TurnFlag), a.Flag.Turn)}
}

// flagSuffix follows the state of a flagged agent.
func flagSuffix(kind api.FlagKind) string {
	switch kind {
	case "":
		return ""
	case api.FlagQuestion:
		return ", asks you"
	}
	return ", flagged"
}

func taskText(a api.Agent) string {
	task := ansi.Truncate(textfmt.VisibleLine(a.Task), 60, "…")
	if a.Error == "" {
		return task
	}
	return strings.TrimSpace(task + " (failed: " + ansi.Truncate(textfmt.VisibleLine(a.Error), 120, "…") + ")")
}

func stateText(a api.Agent) string {
	switch {
	case a.Suspended:
		return string(a.State) + " (suspended)"
	case a.ExitCode != nil:
		return fmt.Sprintf("%s (%d)", a.State, *a.ExitCode)
	case !a.Exact && a.State != api.Gated && a.State != api.Starting:
		return string(a.State) + " (guessed)"
	}
	return string(a.State)
}

func (a *app) kindsCommand() *cobra.Command {
	return listing(a, "kinds", "List the kinds of agent, and how to install each", table[api.Kind]{
		columns: "KIND PROGRAM STATUS",
		row: func(k api.Kind) []string {
			if k.Installed {
				return []string{k.Name, strings.TrimSpace(k.Title + " " + k.Version), strings.TrimSuffix("ready; "+k.Warning, "; ")}
			}
			return []string{k.Name, k.Title, "not installed: " + k.Install}
		},
	}, all(a, api.ListKinds))
}

func (a *app) renameCommand() *cobra.Command {
	return command("rename AGENT NAME", "Give an agent another name", func(ctx context.Context, args []string) error {
		return do(ctx, a, api.RenameAgent, api.Rename{Target: args[0], Name: args[1]})
	})
}

func (a *app) taskCommand() *cobra.Command {
	c := command("task AGENT [TEXT…]", "Say what an agent is working on; with no text, its next prompt says", func(ctx context.Context, args []string) error {
		return do(ctx, a, api.SetTask, api.Task{Agent: args[0], Text: strings.Join(args[1:], " ")})
	})
	c.Long = c.Short + ".\nThe task is shown in listings and at gates. The agent is not sent it."
	c.Flags().SetInterspersed(false)
	return c
}

func (a *app) stopCommand() *cobra.Command {
	return command("stop AGENT", "End an agent and all it started; its screen stays", func(ctx context.Context, args []string) error {
		return do(ctx, a, api.StopAgent, args[0])
	})
}

func (a *app) restartCommand() *cobra.Command {
	return command("restart AGENT", "Start an agent again, resuming its conversation", func(ctx context.Context, args []string) error {
		return do(ctx, a, api.RestartAgent, args[0])
	})
}

func (a *app) rmCommand() *cobra.Command {
	var force bool
	c := command("rm AGENT", "Forget an agent that has exited", func(ctx context.Context, args []string) error {
		return a.printRemoval(call(ctx, a, api.RemoveAgent, api.Removal{Agent: args[0], Force: force}))
	})
	c.Long = c.Short + ". Its worktree goes too, unless that holds unmerged or\nuncommitted work, or another agent. `conduit undo` brings the worktree back."
	c.Flags().BoolVarP(&force, "force", "f", false, "stop it first if it runs")
	return c
}
