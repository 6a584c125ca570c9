package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"conduit/agent/adapter"
	"conduit/internal/api"
	"conduit/store"
)

func (a *app) newCommand() *cobra.Command {
	var g api.NewGroup
	var promptFile string
	var on sending
	var c *cobra.Command
	c = command("new KIND[,KIND…] [-- ARGS…]", "Start an agent, or several on one prompt, and print each name", func(ctx context.Context, args []string) error {
		if _, err := a.loadConfig(); err != nil {
			return err
		}
		g.Kinds = strings.Split(args[0], ",")
		g.Args = args[1:]
		switch {
		case c.Flags().Changed("on"):
			g.Worktree = true
		case len(on.files)+len(on.variables) > 0:
			return usageError{errors.New("--send-file and --send-env are for an agent on another machine; add --on HOST")}
		}
		if err := checkNewGroup(g, c.Flags().Changed("branch")); err != nil {
			return usageError{err}
		}
		if c.Flags().Changed("prompt-file") {
			prompt, err := readPrompt(promptFile)
			if err != nil {
				return err
			}
			g.Prompt = prompt
		}
		if c.Flags().Changed("on") {
			return a.startAgentsOn(ctx, g, on)
		}
		return a.startAgents(ctx, g)
	})
	c.Long = `Start an agent with your environment, and print its name. That comes from the
prompt, unless you give one.

KIND is one of those that "conduit kinds" lists: an agent CLI, "shell", or "exec"
for any command. ARGS go to that program; for exec they are the command.

Several kinds each get the prompt, the ARGS and a worktree, and their kind after the
name and the branch. All of them start, or none. See "conduit compare" and "conduit keep".

With --on, the project is sent to a listed host as it stands, uncommitted work included.
Ignored files, uncommitted keys and your environment stay here, unless you name them.
"conduit merge HOST:NAME" brings the work back.`
	c.Example = `  conduit new claude --name api --prompt "fix the failing tests"
  conduit new claude --branch fix/login --permissions edits
  conduit new claude,codex --prompt-file task.md
  conduit new claude --on box --send-env ANTHROPIC_API_KEY
  conduit new exec -- ./migrate.sh --all`
	c.Flags().StringVar(&g.Name, "name", "", "call it this `name`")
	c.Flags().StringVar(&g.Dir, "dir", "", "start in this `directory`")
	c.Flags().Var((*sizeFlag)(&g.Size), "size", "its size while no terminal shows it (default 120x40)")
	c.Flags().StringVar(&g.Prompt, "prompt", "", "send this `text` once it is ready")
	c.Flags().StringVar(&promptFile, "prompt-file", "", "read the prompt from this `file`, or for - from standard input")
	c.Flags().StringVar((*string)(&g.Permissions), "permissions", "", "the `mode` of its own prompts: plan, ask, edits, auto or bypass")
	c.Flags().BoolVar(&g.Worktree, "worktree", false, "give it a branch and a checkout of its own")
	c.Flags().StringVar(&g.Branch, "branch", "", "give it a worktree on the branch with this `name`, be that new, here or on a remote")
	c.Flags().StringVar(&g.Base, "base", "", "start the worktree from this `branch` (default: the one checked out)")
	c.Flags().StringVar(&on.host, "on", "", "send the project to this `host`, and start in a worktree there")
	c.Flags().StringArrayVar(&on.files, "send-file", nil, "with --on, also send this ignored `file` or key")
	c.Flags().StringArrayVar(&on.variables, "send-env", nil, "with --on, give it the `variable` with this name")
	c.MarkFlagsMutuallyExclusive("prompt", "prompt-file")
	return c
}

func checkNewGroup(g api.NewGroup, branchGiven bool) error {
	switch {
	case slices.Contains(g.Kinds, ""):
		return errors.New("a kind is empty; write them as in claude,codex")
	case slices.Contains(g.Kinds, adapter.Exec) && len(g.Args) == 0:
		return errors.New("exec needs a command: conduit new exec -- COMMAND [ARGS…]")
	case branchGiven && g.Branch == "":
		return errors.New("--branch is empty; name a branch, or use --worktree")
	case g.Base != "" && !g.Worktree && g.Branch == "" && len(g.Kinds) == 1:
		return errors.New("--base says where a worktree starts; add --worktree")
	}
	return nil
}

// readPrompt reads a file as an editor may have saved it, or for "-" standard input.
func readPrompt(path string) (string, error) {
	file := os.Stdin
	if path != "-" {
		opened, err := os.Open(path)
		if err != nil {
			return "", fmt.Errorf("read the prompt: %w", err)
		}
		defer opened.Close()
		file = opened
	}
	content, err := io.ReadAll(io.LimitReader(store.TextReader(file), api.MaxText+1))
	prompt := strings.TrimSpace(strings.ReplaceAll(string(content), "\r\n", "\n"))
	switch {
	case err != nil:
		return "", fmt.Errorf("read the prompt: %w", err)
	case len(content) > api.MaxText:
		return "", fmt.Errorf("%s is over the %d KB that a prompt may have; name the file in a short prompt instead", file.Name(), api.MaxText>>10)
	case !utf8.ValidString(prompt) || strings.ContainsRune(prompt, 0):
		return "", fmt.Errorf("%s is not text; save the prompt as UTF-8", file.Name())
	case prompt == "":
		return "", fmt.Errorf("%s is empty, so there is no prompt", file.Name())
	}
	return prompt, nil
}

func (a *app) startAgents(ctx context.Context, g api.NewGroup) error {
	if len(g.Kinds) > 1 {
		started, err := callToStart(ctx, a, api.StartGroup, g)
		if err != nil {
			return err
		}
		return a.printStarted(started...)
	}
	g.Kind = g.Kinds[0]
	started, err := callToStart(ctx, a, api.StartAgent, g.NewAgent)
	if err != nil {
		return err
	}
	return a.printStarted(started)
}

func (a *app) printStarted(started ...api.Agent) error {
	for _, warning := range api.WarningsOf(started) {
		warn(warning)
	}
	for _, each := range started {
		if err := a.println(each.Name); err != nil {
			return err
		}
	}
	return nil
}
