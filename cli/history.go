package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/internal/textfmt"
)

// excerpt is the start of a text, on one line.
func excerpt(text string) string {
	const most = 80
	return textfmt.Shorten(strings.Join(strings.Fields(text), " "), most)
}

var turnTable = table[api.Turn]{
	columns: "TURN STARTED STATE CHANGED TEXT",
	empty:   "No turns yet.",
	row: func(t api.Turn) []string {
		return []string{strconv.Itoa(t.Number), clock(t.Started), turnState(t), t.Totals(), excerpt(t.Prompt)}
	},
	more: func(t api.Turn) (lines []string) {
		if t.Reply != "" {
			lines = append(lines, "↳ "+excerpt(t.Reply))
		}
		if t.Error != "" {
			lines = append(lines, "✗ "+excerpt(t.Error))
		}
		for _, flag := range t.Flags {
			lines = append(lines, flagLine(flag))
		}
		return lines
	},
}

func flagLine(flag api.TurnFlag) string { return fmt.Sprintf("! %s: %s", flag.Kind, flag.Text) }

func turnState(t api.Turn) string {
	switch {
	case t.Rewound:
		return "rewound"
	case t.Running():
		return "running"
	case t.Error != "":
		return "failed"
	case slices.ContainsFunc(t.Flags, func(flag api.TurnFlag) bool { return flag.Kind != api.FlagQuestion }):
		return "flagged"
	case len(t.Flags) > 0:
		return "asked"
	}
	return "done"
}

func (a *app) turnsCommand() *cobra.Command {
	return listing(a, "turns AGENT", "List an agent's turns, oldest first; --json has their calls and files", turnTable,
		func(ctx context.Context, args []string) ([]api.Turn, error) {
			return call(ctx, a, api.ListTurns, args[0])
		})
}

func (a *app) searchCommand() *cobra.Command {
	return listing(a, "search TEXT…", "Find text in the prompts, replies and commands of all agents, past ones too", table[api.TurnMatch]{
		columns: "TIME AGENT PROJECT TURN IN TEXT",
		empty:   "No turn matches.",
		row: func(m api.TurnMatch) []string {
			return []string{clock(m.Time), agentCell(m.Agent, m.Removed), m.Project, strconv.Itoa(m.Turn), m.In, m.Text}
		},
	}, func(ctx context.Context, args []string) ([]api.TurnMatch, error) {
		text := strings.Join(args, " ")
		if strings.TrimSpace(text) == "" {
			return nil, usageError{errors.New("TEXT is empty")}
		}
		return call(ctx, a, api.SearchTurns, text)
	})
}

var historyTable = table[api.HistorySize]{
	columns: "PROJECT TURNS SIZE",
	empty:   "There is no history.",
	row: func(h api.HistorySize) []string {
		return []string{h.Project, strconv.Itoa(h.Turns), textfmt.ByteSize(h.Bytes)}
	},
}

func (a *app) historyCommand() *cobra.Command {
	var yes bool
	clearCommand := command("clear", "Delete every turn, snapshot and saved copy", func(ctx context.Context, _ []string) error {
		return a.clearHistory(ctx, !yes && stdinIsTerminal())
	})
	clearCommand.Long = clearCommand.Short + `, of all projects or of the one that --project names.
Nothing from before can then be rewound or undone. On a terminal it asks first.`
	confirmFlag(clearCommand, &yes)

	c := listing(a, "history", "List what each project's turns and snapshots take on the disk", historyTable, all(a, api.ReadHistorySize))
	c.AddCommand(clearCommand)
	return c
}

func (a *app) clearHistory(ctx context.Context, ask bool) error {
	if ask {
		sizes, err := call(ctx, a, api.ReadHistorySize, rpc.None{})
		if err != nil {
			return err
		}
		if len(sizes) == 0 {
			return a.println(historyTable.empty)
		}
		err = confirm(historyLines("Would delete", sizes), "None of it can then be rewound or undone. Delete it?")
		if err != nil {
			return err
		}
	}
	sizes, err := call(ctx, a, api.ClearHistory, rpc.None{})
	if err != nil {
		return err
	}
	if len(sizes) == 0 {
		return a.println(historyTable.empty)
	}
	return a.println(strings.Join(historyLines("Deleted", sizes), "\n"))
}

func historyLines(verb string, sizes []api.HistorySize) (lines []string) {
	for _, h := range sizes {
		project := textfmt.VisibleLine(h.Project)
		lines = append(lines, fmt.Sprintf("%s the history of %s: %s, %s", verb, project, textfmt.Count(h.Turns, "turn"), textfmt.ByteSize(h.Bytes)))
	}
	return lines
}
