package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"conduit/board"
)

const maxPlaceholders = 50

func (a *app) boardPlanCommands() []*cobra.Command {
	validate := boardVerb("validate [FILE]", "Check a workflow", func(_ context.Context, root board.Root, args []string) error {
		path := cmp.Or(append(args, root.WorkflowPath)...)
		w, err := board.ValidateFile(path)
		if err != nil {
			return err
		}
		for _, warning := range w.Warnings() {
			warn(warning)
		}
		return a.boardPrintf("%s is valid: %s, %s.", path, w.Name, cardCount(len(w.Steps)))
	})
	cards := boardVerb("cards [FILE]", "Check a cards.json", func(_ context.Context, root board.Root, args []string) error {
		path := cmp.Or(append(args, root.CardsPath())...)
		cards, err := board.ReadJSON[[]board.Card](path)
		if err != nil {
			return err
		}
		if err := board.ValidateCards(cards); err != nil {
			return fmt.Errorf("%s is not valid:\n%w", path, err)
		}
		return a.boardPrintf("%s is valid: %s.", path, cardCount(len(cards)))
	})
	cards.Flags().String("skill", "", "ignored: the cards are not compared with the skill's `file`")
	return []*cobra.Command{a.boardInitCommand(), validate, cards, a.boardCoverageCommand(), a.boardStatusInitCommand()}
}

func (a *app) boardCoverageCommand() *cobra.Command {
	var path string
	c := boardVerb("coverage", "Check that the workflow has each card of cards.json", func(_ context.Context, root board.Root, _ []string) error {
		path = cmp.Or(path, root.CardsPath())
		cards, err := board.ReadJSON[[]board.Card](path)
		if err != nil {
			return err
		}
		w, err := root.ReadWorkflow()
		switch {
		case err != nil:
			return err
		case len(cards) == 0:
			return fmt.Errorf("%s has no cards", path)
		case len(cards) <= len(w.Steps):
			return a.boardPrintf("The workflow has a card for each of the %d in %s.", len(cards), path)
		}
		var missing []string
		for i := len(w.Steps); i < len(cards); i++ {
			missing = append(missing, fmt.Sprintf("card %d: %s", i, cards[i].Label()))
		}
		return fmt.Errorf("%s is missing %s:\n%s", root.WorkflowPath, cardCount(len(missing)), strings.Join(missing, "\n"))
	})
	c.Flags().StringVar(&path, "cards", "", "the `file` of cards (default: the workflow's cards.json)")
	return c
}

func cardCount(n int) string {
	if n == 1 {
		return "1 card"
	}
	return fmt.Sprint(n, " cards")
}

func (a *app) boardInitCommand() *cobra.Command {
	var (
		c                 *cobra.Command
		name, description string
		steps             int
		force             bool
	)
	c = boardVerb("init", "Write a workflow of placeholder cards", func(_ context.Context, root board.Root, _ []string) error {
		if where := boardLocation(c); where.Status == "" && where.Workflow == "" {
			root = board.RootAt(cmp.Or(where.Dir, board.Home)) // not the latest of several
		}
		if steps < 1 || steps > maxPlaceholders {
			return fmt.Errorf("--steps must be from 1 to %d", maxPlaceholders)
		}
		w := board.Placeholder(name, description, steps)
		if err := w.Validate(); err != nil {
			return err
		}
		var kept string
		err := root.Update(func(tx *board.Tx) (err error) {
			if _, err := os.Lstat(root.WorkflowPath); err == nil && !force {
				return fmt.Errorf("%s exists; --force replaces it", root.WorkflowPath)
			}
			tx.SetWorkflow(w)
			kept, err = root.KeepCopies(root.WorkflowPath)
			return err
		})
		if err != nil {
			return err
		}
		if kept != "" {
			warn("the workflow that this replaces is kept in " + kept)
		}
		return a.boardPrintf("Wrote %s, with %s to fill in.", root.WorkflowPath, cardCount(steps))
	})
	c.Flags().StringVarP(&name, "name", "n", "my-workflow", "the workflow's `name`")
	c.Flags().StringVarP(&description, "description", "d", "TODO: say what this workflow is for.", "its goal, as `text`")
	c.Flags().IntVarP(&steps, "steps", "s", 3, "write `n` cards")
	c.Flags().BoolVarP(&force, "force", "f", false, "replace a workflow that exists")
	return c
}

func (a *app) boardStatusInitCommand() *cobra.Command {
	var (
		c        *cobra.Command
		id, name string
	)
	c = boardVerb("status-init [WORKFLOW]", "Start a fresh run, with every card pending", func(_ context.Context, _ board.Root, args []string) error {
		where := boardLocation(c)
		where.Workflow = cmp.Or(append(args, where.Workflow)...)
		s, err := where.Root().StartRun(id, name)
		if err != nil {
			return err
		}
		return a.boardPrintf("Started %s, with %s, in %s.", s.RunName, cardCount(len(s.Steps)), s.Root().StatusPath)
	})
	c.Aliases = []string{"init-board"}
	c.Flags().StringVar(&id, "run-id", "", "the run's `id` (default: the time)")
	c.Flags().StringVar(&name, "run-name", "", "the run's `name`")
	return c
}
