package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"conduit/internal/api"
	"conduit/internal/editor"
	"conduit/internal/rpc"
	"conduit/internal/textfmt"
	"conduit/store"
)

func (a *app) checkCommand() *cobra.Command {
	var last, send bool
	var set string
	c := command("check AGENT", "Run the project's check in an agent's checkout", func(ctx context.Context, args []string) error {
		if send {
			delivery, err := call(ctx, a, api.SendCheck, args[0])
			if err == nil && !delivery.Delivered {
				warn("queued: " + delivery.Waiting)
			}
			return err
		}
		if set != "" {
			if err := do(ctx, a, api.SetCheck, api.CheckSetting{Agent: args[0], Command: set}); err != nil {
				return err
			}
		}
		method := api.RunCheck
		if last {
			method = api.ReadCheck
		}
		outcome, err := call(ctx, a, method, args[0])
		if err != nil {
			return err
		}
		return a.printCheck(outcome)
	})
	c.Long = c.Short + ", and exit with 1 if it fails.\nThe check is the command under [check] in .conduit/project.toml, once that is trusted."
	c.Flags().BoolVar(&last, "last", false, "show the latest run, and start none")
	c.Flags().BoolVar(&send, "send", false, "send the latest failure to the agent")
	c.Flags().StringVar(&set, "set", "", "first make this `command` the check of a project that has none")
	c.MarkFlagsMutuallyExclusive("last", "send", "set")
	return c
}

func (a *app) printCheck(outcome api.Check) error {
	switch {
	case outcome.Advice != "":
		return errors.New(outcome.Advice)
	case outcome.State == "":
		return errors.New("the work as it stands has not been checked")
	}
	for line := range strings.Lines(outcome.Output) {
		fmt.Fprintln(a.out, textfmt.VisibleCode(strings.TrimSuffix(line, "\n"), "\t"))
	}
	headline := outcome.Headline()
	if outcome.State == api.CheckFailed {
		return errors.New("the check " + headline)
	}
	if outcome.State == api.CheckPassed {
		headline += " in " + outcome.Took.Round(10*time.Millisecond).String()
	}
	return a.println(textfmt.VisibleLine(headline))
}

func (a *app) mergeCommand() *cobra.Command {
	var m api.Merge
	var remove, edit bool
	c := command("merge AGENT", "Check an agent's work, and merge it into the branch that it came from", func(ctx context.Context, args []string) (err error) {
		m.Worktree = args[0]
		there := a
		if hostName, name, found := strings.Cut(args[0], ":"); found {
			hosts, err := a.hostsInSettings()
			if err != nil {
				return err
			}
			if host, listed := hostNamed(hosts, hostName); listed {
				m.Worktree = name
				there = a.workingOn(ctx, host)
				defer there.machine.Close()
			}
		}
		if edit {
			m.Message, err = there.editMessage(ctx, m.Worktree, m.Message)
			if err != nil {
				return err
			}
		}
		if there == a {
			err = a.merge(ctx, m)
		} else {
			err = a.mergeFromHost(ctx, there, m)
		}
		if err != nil || !remove {
			return err
		}
		return there.removeWorktree(ctx, api.WorktreeRemoval{Worktree: m.Worktree})
	})
	c.Long = c.Short + `.

The project's check runs on the merged result first. A failure or a conflict leaves the
target as it was, and a conflict goes to the agent as a message.

HOST:AGENT brings home the work of an agent that was started with --on. Your uncommitted
work stays uncommitted, and so do the files in which the agent has built on it.

` + branchOrDirHelp
	c.Flags().BoolVar(&m.Squash, "squash", false, "make it one commit")
	c.Flags().BoolVar(&m.Commit, "commit", false, "first commit what the agent has not")
	c.Flags().StringVarP(&m.Message, "message", "m", "", "the `text` of any commit that this makes (default: from the task)")
	c.Flags().BoolVarP(&edit, "edit", "e", false, "edit that text in $EDITOR first")
	c.Flags().StringVar(&m.Into, "into", "", "merge into this `branch`")
	c.Flags().BoolVar(&m.NoCheck, "no-check", false, "do not run the project's check")
	c.Flags().BoolVar(&remove, "remove", false, "then remove the worktree and its agent")
	return c
}

func (a *app) merge(ctx context.Context, m api.Merge) error {
	merged, err := call(ctx, a, api.MergeWorktree, m)
	if err != nil {
		return explainLost(err, "conduit worktree ls")
	}
	return a.println(textfmt.VisibleLine(mergedLine(merged)))
}

func mergedLine(merged api.Merged) string {
	return fmt.Sprintf("merged into %s, now at %.7s%s", merged.Into, merged.Commit, checkNote(merged))
}

func checkNote(merged api.Merged) string {
	switch {
	case merged.Checked:
		return "; the check has passed on it"
	case merged.Unchecked != "":
		return "; not checked: " + merged.Unchecked
	}
	return ""
}

func (a *app) prCommand() *cobra.Command {
	var order api.PullRequestOrder
	var edit bool
	c := command("pr AGENT", "Push an agent's branch, and open a pull request through gh", func(ctx context.Context, args []string) (err error) {
		order.Worktree = args[0]
		if edit {
			order.Message, err = a.editMessage(ctx, order.Worktree, order.Message)
			if err != nil {
				return err
			}
		}
		pull, err := call(ctx, a, api.OpenPullRequest, order)
		if err != nil {
			return err
		}
		return a.println(textfmt.VisibleLine(pull.URL))
	})
	c.Long = c.Short + ".\nIt prints the address. If one is open already, the new commits go to that.\n\n" + branchOrDirHelp
	c.Flags().BoolVar(&order.Commit, "commit", false, "first commit what the agent has not")
	c.Flags().StringVarP(&order.Message, "message", "m", "", "the `text`: a title, and then a body (default: the task and the commits)")
	c.Flags().BoolVarP(&edit, "edit", "e", false, "edit that text in $EDITOR first")
	c.Flags().StringVar(&order.Into, "into", "", "ask to merge into this `branch`")
	c.Flags().BoolVar(&order.Draft, "draft", false, "open it as a draft")
	return c
}

// editMessage lets the person edit a commit's message, which starts as given or else as the agent's task.
func (a *app) editMessage(ctx context.Context, name, given string) (string, error) {
	agents, err := call(ctx, a, api.ListAgents, rpc.None{})
	if err != nil {
		return "", err
	}
	for _, each := range agents {
		if given == "" && (name == each.Name || name == each.ID || name == each.Project+"/"+each.Name) {
			given = api.CommitSubject(each.Task)
		}
	}
	file, err := os.CreateTemp("", "conduit-message-*.txt")
	if err != nil {
		return "", err
	}
	defer os.Remove(file.Name())
	_, err = fmt.Fprintln(file, given)
	if err := errors.Join(err, file.Close()); err != nil {
		return "", err
	}
	cmd := editor.Command(file.Name(), 0)
	cmd.Stdin = os.Stdin
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	if err := cmd.Run(); err != nil {
		return "", editor.Explain(err)
	}
	edited, err := store.ReadText(file.Name())
	message := strings.TrimSpace(string(edited))
	if err == nil && message == "" {
		err = errors.New("the message is empty, so nothing was done")
	}
	return message, err
}
