package cli

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/internal/textfmt"
)

func (a *app) rewindCommand() *cobra.Command {
	var request api.RewindRequest
	var yes, asJSON bool
	c := command("rewind AGENT [TURN]", "Take back what an agent changed, from a turn on", func(ctx context.Context, args []string) (err error) {
		request.Agent = args[0]
		if len(args) > 1 {
			err = (*positive)(&request.Turn).Set(args[1])
		}
		switch {
		case err != nil:
			return usageError{fmt.Errorf("TURN is %q, but %w", args[1], err)}
		case request.Redo && request.Turn != 0:
			return usageError{errors.New("--redo takes no TURN: it takes back the last rewind")}
		}
		if !yes && !request.DryRun && stdinIsTerminal() {
			request, err = a.confirmRewind(ctx, request)
			if err != nil {
				return err
			}
		}
		return a.rewind(ctx, request, asJSON)
	})
	c.Long = c.Short + `.
The default TURN is its latest that is not rewound. Others' later work is kept: what is
skipped for that is named, and the exit status is then 1, for a dry run too. On a
terminal it shows what will change, and asks first.`
	c.Example = `  conduit rewind alice --dry-run
  conduit rewind alice 3 --say "keep the old schema"
  conduit rewind alice 3 --file .env
  conduit rewind alice --redo`
	c.Flags().BoolVar(&request.DryRun, "dry-run", false, "only say what would change")
	c.Flags().StringVar(&request.Say, "say", "", "add this `text` to what the agent is told")
	c.Flags().BoolVar(&request.Redo, "redo", false, "take back the agent's last rewind")
	c.Flags().Func("file", "put back only the file with this `path` from the checkout's root, whatever has happened to it since", func(value string) error {
		if value == "" {
			return errors.New("it is empty") // and would mean every file
		}
		request.Path = path.Clean(value)
		return nil
	})
	confirmFlag(c, &yes)
	jsonFlag(c, &asJSON)
	c.MarkFlagsMutuallyExclusive("redo", "file")
	return c
}

// confirmRewind shows a dry run and asks. The request that it returns names the turn that
// was shown, since another may be the latest by the time of the answer.
func (a *app) confirmRewind(ctx context.Context, request api.RewindRequest) (_ api.RewindRequest, err error) {
	if request.Turn == 0 && !request.Redo {
		request.Turn, err = a.latestTurn(ctx, request.Agent)
		if err != nil {
			return request, err
		}
	}
	dryRun := request
	dryRun.DryRun = true
	shown, err := call(ctx, a, api.Rewind, dryRun)
	if err != nil {
		return request, err
	}
	question := fmt.Sprintf("Rewind to before turn %d?", request.Turn)
	switch {
	case request.Redo:
		question = "Redo?"
	case request.Path != "":
		question = fmt.Sprintf("Restore it as it was before turn %d?", request.Turn)
	}
	err = confirm(rewoundLines(shown), question)
	if err != nil || !request.Redo {
		return request, err
	}
	// A redo cannot name its rewind, so check that the last one is still the same.
	now, err := call(ctx, a, api.Rewind, dryRun)
	if err == nil && (!slices.Equal(now.Turns, shown.Turns) || !slices.Equal(now.Changes, shown.Changes)) {
		err = errors.New("what a redo would do has changed since it was shown, so nothing was changed")
	}
	return request, err
}

// latestTurn returns the number of an agent's latest turn that is not rewound.
func (a *app) latestTurn(ctx context.Context, agent string) (int, error) {
	turns, err := call(ctx, a, api.ListTurns, agent)
	if err != nil {
		return 0, err
	}
	for _, turn := range slices.Backward(turns) {
		if !turn.Rewound {
			return turn.Number, nil
		}
	}
	return 0, fmt.Errorf("%s has no turn to rewind", agent)
}

func (a *app) rewind(ctx context.Context, request api.RewindRequest, asJSON bool) error {
	rewound, err := call(ctx, a, api.Rewind, request)
	switch {
	case errors.Is(err, rpc.ErrLost) && !request.DryRun:
		return fmt.Errorf("%w; `conduit turns %s` shows what is rewound", err, shellWord(request.Agent))
	case err != nil:
		return err
	case asJSON:
		err = printJSON(a.out, rewound)
	default:
		lines := rewoundLines(rewound)
		if !request.DryRun && !request.Redo {
			lines = append(lines, textfmt.VisibleLine("To take this back: "+a.redoCommand(request.Agent)))
		}
		err = a.println(strings.Join(lines, "\n"))
	}
	if err == nil && len(rewound.Skipped) > 0 {
		return exitStatus(1)
	}
	return err
}

func (a *app) redoCommand(agent string) string {
	line := "conduit rewind " + shellWord(agent) + " --redo"
	if a.project != "" {
		line += " --project " + shellWord(a.project)
	}
	return line
}

// shellWord quotes a name if a shell would not take it as it is.
func shellWord(name string) string {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_./", r)
	}
	if strings.ContainsFunc(name, special) {
		return textfmt.ShellCommand(name)
	}
	return name
}

func rewoundLines(r api.Rewound) []string { return append([]string{r.Headline()}, r.Details()...) }
