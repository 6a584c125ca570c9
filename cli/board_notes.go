package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"conduit/board"
	"conduit/internal/textfmt"
)

var directiveTable = table[board.Note]{
	columns: "ID CARD STATUS SCOPE TEXT RESOLUTION",
	empty:   "There are no directives. `comment --directive` adds one.",
	row: func(n board.Note) []string {
		return []string{n.ID, string(n.Step), string(n.Status), n.Scope, n.Text, n.Resolution}
	},
}

func (a *app) boardNoteCommands() []*cobra.Command {
	return []*cobra.Command{a.boardSuggestCommand(), a.boardKnowledgeCommand(), a.boardCommentCommand(), a.boardDirectivesCommand(), a.boardResolveCommand()}
}

func (a *app) boardSuggestCommand() *cobra.Command {
	var idea board.Suggestion
	c := boardVerb("suggest TITLE", "Add an insight for the next run", func(_ context.Context, root board.Root, args []string) error {
		var (
			item  board.Item
			added bool
		)
		idea.Title = args[0]
		err := root.Update(func(tx *board.Tx) (err error) {
			item, added, err = tx.Suggest(idea)
			return err
		})
		switch {
		case err != nil:
			return err
		case !added:
			return a.boardPrintf("That is known already, as %s (%s).", item.ID, item.Status)
		}
		return a.boardPrintf("Added %s.", item.ID)
	})
	flags := c.Flags()
	flags.StringVar(&idea.Scope, "scope", "", "its `scope`: this-conductor, upstream, template, tooling or corpus")
	flags.StringVar((*string)(&idea.Step), "step", "", "the `card` that it is about")
	flags.StringVar(&idea.Type, "type", "", "its `type`: add, remove or order asks for that change to the cards")
	flags.StringVar(&idea.Note, "note", "", "the detail, as `text`")
	flags.StringVar(&idea.Current, "current", "", "the `text` as it is")
	flags.StringVar(&idea.Proposed, "proposed", "", "the `text` as it should be")
	return c
}

func (a *app) boardKnowledgeCommand() *cobra.Command {
	var (
		scope, status     string
		least, leastScope int
	)
	c := boardVerb("knowledge", "List the insights", func(_ context.Context, root board.Root, _ []string) error {
		w, err := root.ReadWorkflow()
		if err != nil {
			return err
		}
		k, err := root.ReadKnowledge()
		if err != nil {
			return err
		}
		items := slices.DeleteFunc(k.Items, func(item board.Item) bool {
			return scope != "" && w.ScopeOf(item) != scope || status != "" && string(item.Status) != status
		})
		scopes := map[string]bool{}
		for _, item := range items {
			scopes[w.ScopeOf(item)] = true
		}
		if len(items) < least || len(scopes) < leastScope {
			return fmt.Errorf("too few, with %s in %s; `suggest` adds one", textfmt.Count(len(items), "insight"), textfmt.Count(len(scopes), "scope"))
		}
		return table[board.Item]{
			columns: "ID STATUS SCOPE TAG TITLE",
			empty:   "There are no insights. `suggest` adds one.",
			row: func(item board.Item) []string {
				return []string{item.ID, string(item.Status), w.ScopeOf(item), item.Tag, item.Title}
			},
		}.print(a.out, items)
	})
	flags := c.Flags()
	flags.StringVar(&scope, "scope", "", "only those of this `scope`")
	flags.StringVar(&status, "status", "", "only those with this `status`: open, applied or dismissed")
	flags.IntVar(&least, "min", 0, "fail unless there are `n` or more")
	flags.IntVar(&leastScope, "min-scopes", 0, "fail unless they span `n` scopes or more")
	return c
}

func (a *app) boardCommentCommand() *cobra.Command {
	var note board.Note
	c := a.boardChange("comment CARD TEXT", "Leave a note on a card", func(s *board.Status, args []string) (string, error) {
		note.Step = board.ID(args[0])
		note.Text = args[1]
		id, err := s.Comment(note)
		return "Added the note " + id + ".", err
	})
	flags := c.Flags()
	flags.StringVar((*string)(&note.Card), "card", "", "the `id` to file it under (default: CARD)")
	flags.StringVar(&note.CardTitle, "card-title", "", "the `title` to file it under (default: the card's)")
	flags.BoolVar(&note.Directive, "directive", false, "it is to be acted on")
	flags.StringVar(&note.Scope, "scope", "", "its `scope`, as for suggest")
	return c
}

func (a *app) boardDirectivesCommand() *cobra.Command {
	var (
		onlyOpen, asJSON bool
		step             string
	)
	c := boardVerb("directives", "List the notes that are to be acted on", func(_ context.Context, root board.Root, _ []string) error {
		s, err := root.ReadStatus()
		if err != nil {
			return err
		}
		card, err := s.Find(board.ID(step))
		if err != nil && step != "" {
			return err
		}
		notes := slices.DeleteFunc(s.Notes, func(n board.Note) bool {
			elsewhere := step != "" && n.Step != card.ID && n.Step != board.ID(step)
			return !n.Directive || n.Status == board.Removed || onlyOpen && n.Status != board.Open || elsewhere
		})
		if !asJSON {
			return directiveTable.print(a.out, notes)
		}
		text, err := board.Encode(notes)
		if err == nil {
			_, err = a.out.Write(text)
		}
		return err
	})
	c.Flags().BoolVar(&onlyOpen, "open", false, "only those not yet resolved")
	c.Flags().StringVar(&step, "step", "", "only those on this `card`")
	jsonFlag(c, &asJSON)
	return c
}

func (a *app) boardResolveCommand() *cobra.Command {
	var applied, deferred string
	c := a.boardChange("resolve NOTE", "Close a note", func(s *board.Status, args []string) (string, error) {
		switch {
		case (applied == "") == (deferred == ""):
			return "", errors.New("give one of --applied HOW and --deferred WHY")
		case applied != "":
			return "Applied.", s.Resolve(args[0], board.Applied, applied)
		}
		return "Deferred.", s.Resolve(args[0], board.Deferred, deferred)
	})
	c.Flags().StringVar(&applied, "applied", "", "it was done: say `how`")
	c.Flags().StringVar(&deferred, "deferred", "", "it was put off: say `why`")
	return c
}
