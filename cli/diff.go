package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"conduit/internal/api"
	"conduit/internal/textfmt"
)

func (a *app) diffCommand() *cobra.Command {
	var stat, asJSON bool
	var turn positive
	var query api.DiffQuery
	c := command("diff AGENT", "Show what an agent has changed", func(ctx context.Context, args []string) error {
		query.Agent = args[0]
		diff, err := a.readDiff(ctx, query, int(turn))
		if err != nil {
			return err
		}
		if asJSON {
			for i := 0; stat && i < len(diff.Files); i++ {
				diff.Files[i].Hunks = nil
			}
			return printJSON(a.out, diff)
		}
		for _, caveat := range diffCaveats(diff, turn != 0) {
			fmt.Fprintln(a.out, textfmt.VisibleLine(caveat))
		}
		if stat || len(diff.Files) == 0 {
			return a.printStat(diff)
		}
		_, err = io.WriteString(colorprofile.NewWriter(a.out, os.Environ()), patchText(diff))
		return err
	})
	c.Long = `Show the committed, uncommitted and untracked changes in an agent's checkout,
since its worktree left its base or, without one, since the agent first started.
With --turn, show what that one turn changed.`
	c.Example = `  conduit diff alice --stat
  conduit diff alice --since-comments -U 10`
	c.Flags().Var(&turn, "turn", "only what turn `n` changed")
	c.Flags().BoolVar(&stat, "stat", false, "list the files, without their lines")
	c.Flags().BoolVar(&query.SinceComments, "since-comments", false, "only what has changed since you last sent it comments")
	query.Context = c.Flags().IntP("context", "U", api.UsualContext, "show this `number` of unchanged lines around each change")
	jsonFlag(c, &asJSON)
	c.MarkFlagsMutuallyExclusive("turn", "since-comments")
	c.MarkFlagsMutuallyExclusive("turn", "context")
	return c
}

// readDiff reads one turn's changes, or for turn 0 all of the agent's.
func (a *app) readDiff(ctx context.Context, query api.DiffQuery, turn int) (api.Diff, error) {
	if turn == 0 {
		return call(ctx, a, api.ReadDiff, query)
	}
	return call(ctx, a, api.ReadTurnDiff, api.TurnRef{Agent: query.Agent, Turn: turn})
}

// diffCaveats does not say of a turn that the checkout is shared, since others' changes are left out of it.
func diffCaveats(diff api.Diff, ofTurn bool) []string {
	switch {
	case !ofTurn:
		return diff.Caveats()
	case diff.Unlisted > 0:
		return []string{"Not listed: " + textfmt.Count(diff.Unlisted, "more file") + "."}
	}
	return nil
}

func (a *app) printStat(diff api.Diff) error {
	err := table[api.FileDiff]{
		columns: "FILE CHANGE STATE LINES NOTE",
		empty:   "No changes.",
		row: func(f api.FileDiff) []string {
			return []string{f.Title(), string(f.Change), string(f.Stage), fmt.Sprintf("+%d -%d", f.Added, f.Removed), f.Note}
		},
	}.print(a.out, diff.Files)
	if err != nil || len(diff.Files) == 0 {
		return err
	}
	return a.println(diff.Totals())
}

// patchText is a unified diff for reading, in colour.
func patchText(diff api.Diff) string {
	var text strings.Builder
	styles := map[byte]ansi.Style{
		'=': ansi.Style{}.Bold(),
		'@': ansi.Style{}.ForegroundColor(ansi.Cyan),
		'+': ansi.Style{}.ForegroundColor(ansi.Green),
		'-': ansi.Style{}.ForegroundColor(ansi.Red),
	}
	write := func(kind byte, line string) { text.WriteString(styles[kind].Styled(line) + "\n") }
	for _, f := range diff.Files {
		facts := slices.DeleteFunc([]string{string(f.Change), string(f.Stage), f.Note}, func(fact string) bool { return fact == "" })
		write('=', "=== "+f.Title()+": "+textfmt.VisibleLine(strings.Join(facts, ", ")))
		from, to := "a/"+cmp.Or(f.From, f.Path), "b/"+f.Path
		switch f.Change {
		case api.FileAdded:
			from = os.DevNull
		case api.FileDeleted:
			to = os.DevNull
		}
		if len(f.Hunks) > 0 {
			write('=', "--- "+textfmt.VisibleLine(from))
			write('=', "+++ "+textfmt.VisibleLine(to))
		}
		for _, hunk := range f.Hunks {
			for _, line := range append([]string{hunk.Header}, hunk.Lines...) {
				write(line[0], textfmt.VisibleCode(line, "\t"))
			}
		}
	}
	return text.String()
}
