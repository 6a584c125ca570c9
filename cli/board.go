package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"conduit/board"
	"conduit/internal/textfmt"
)

// boardLink is the name under which the binary is `conduit board`.
const boardLink = "conductor-board"

// arguments returns the command line, less the program's name.
func arguments() []string {
	lead, args := splitTarget(os.Args[1:])
	if len(lead) > 0 && (slices.Equal(args, []string{"--version"}) || slices.Equal(args, []string{"-v"})) {
		return slices.Concat(lead, []string{"version"}) // the flag would be answered here
	}
	if filepath.Base(os.Args[0]) == boardLink {
		args = append([]string{"board"}, args...)
	}
	// A worker's note is often a bullet, which would be taken for a flag.
	const note = 3
	if len(args) > note && args[0] == "board" && slices.Contains([]string{"update", "heartbeat", "comment"}, args[1]) &&
		!strings.HasPrefix(args[2], "-") && strings.HasPrefix(args[note], "- ") {
		return slices.Concat(lead, args[:note], args[note+1:], []string{"--", args[note]})
	}
	return slices.Concat(lead, args)
}

// onBoard reports whether c is `board` or one of its verbs, which as in
// conductor-board exit with 1 for wrong usage too.
func onBoard(c *cobra.Command) bool {
	return c.HasParent() && (c.Name() == "board" && c.Parent() == c.Root() || onBoard(c.Parent()))
}

func (a *app) boardCommand() *cobra.Command {
	var c *cobra.Command
	c = boardVerb("board", "Show the workflow board", func(ctx context.Context, root board.Root, _ []string) error {
		return a.showBoard(ctx, root, boardHeadless(c))
	})
	c.Long = c.Short + `.
Its verbs and files are conductor-board's, and a link named conductor-board to this
program is the same as ` + "`conduit board`" + `. A CARD is an index, counted from 0.`
	c.Args = cobra.NoArgs
	c.Version = Version()
	flags := c.PersistentFlags()
	flags.String("dir", "", "the workflow's `folder` (default: .conductor, or the latest in it)")
	flags.StringP("path", "p", "", "the status `file`")
	flags.StringP("workflow", "c", "", "the workflow `file`")
	flags.Bool("headless", false, "print lines of progress, and open no board")
	flags.Func("port", "ignored: there is no web page, so no `port`", func(string) error {
		warn("--port is ignored: the board is in the terminal, and `conduit board` opens it")
		return nil
	})
	c.AddCommand(slices.Concat(a.boardQueueCommands(), a.boardRunCommands(), a.boardCompileCommands(),
		a.boardPlanCommands(), a.boardCardCommands(), a.boardCheckCommands(), a.boardNoteCommands(), boardRefusedCommands())...)
	c.SetGlobalNormalizationFunc(boardFlagName)
	return c
}

// boardVerb builds a command on the root that --dir, --path and --workflow name. It is
// marked noStateDir: delete that annotation from one that needs a.paths.
func boardVerb(use, short string, run func(ctx context.Context, root board.Root, args []string) error) *cobra.Command {
	var c *cobra.Command
	c = command(use, short, func(ctx context.Context, args []string) error { return run(ctx, boardLocation(c).Root(), args) })
	c.Annotations = map[string]string{noStateDir: "yes"}
	return c
}

// boardChange builds a verb that makes one change to the run, and then prints
// the line that the change returned.
func (a *app) boardChange(use, short string, change func(s *board.Status, args []string) (string, error)) *cobra.Command {
	return boardVerb(use, short, func(_ context.Context, root board.Root, args []string) error {
		var message string
		err := root.Change(func(s *board.Status) (err error) {
			message, err = change(s, args)
			return err
		})
		if err != nil {
			return err
		}
		return a.boardPrintf("%s", message)
	})
}

// boardPrintf prints a line that may hold text from a workflow or a worker.
func (a *app) boardPrintf(format string, args ...any) error {
	return a.println(textfmt.Visible(fmt.Sprintf(format, args...)))
}

func boardLocation(c *cobra.Command) board.Location {
	value := func(name string) string { return c.Flag(name).Value.String() }
	return board.Location{Dir: value("dir"), Status: value("path"), Workflow: value("workflow")}
}

func boardHeadless(c *cobra.Command) bool {
	return c.Flag("headless").Value.String() == "true" || os.Getenv("CONDUCTOR_HEADLESS") == "1"
}
