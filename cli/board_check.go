package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"conduit/board"
	"conduit/store"
)

func (a *app) boardCheckCommands() []*cobra.Command {
	complete := boardVerb("complete CARD", "Finish a card by its verdict, or count a failed attempt", func(_ context.Context, root board.Root, args []string) error {
		return a.completeCard(root, board.ID(args[0]))
	})
	feedback := boardVerb("feedback CARD", "Print why a card last failed its check", func(_ context.Context, root board.Root, args []string) error {
		s, err := root.ReadStatus()
		if err != nil {
			return err
		}
		e, err := s.Find(board.ID(args[0]))
		if err != nil {
			return err
		}
		return a.boardPrintf("%s\nattempts_remaining: %d", cmp.Or(e.LastFeedback, "No check of this card has failed."), s.AttemptsLeft(e))
	})
	return []*cobra.Command{a.boardCheckCommand(), a.boardGateResultCommand(), complete, feedback}
}

func (a *app) boardCheckCommand() *cobra.Command {
	var output, outputFile string
	c := boardVerb("check CARD", "Move a card to Checking, and print the prompt for judging it", func(_ context.Context, root board.Root, args []string) error {
		if outputFile != "" {
			text, err := store.ReadText(outputFile)
			if err != nil {
				return err
			}
			output += "\n" + strings.ReplaceAll(string(text), "\r\n", "\n")
		}
		var check board.Check
		err := root.Change(func(s *board.Status) (err error) {
			check, err = s.Check(board.ID(args[0]), output)
			return err
		})
		err = cmp.Or(err, check.Failure)
		if err != nil {
			return err
		}
		return a.boardPrintf("%s", check.Prompt)
	})
	c.Flags().StringVar(&output, "output", "", "what the card produced besides its receipt, as `text`")
	c.Flags().StringVar(&outputFile, "output-file", "", "the same, from a `file`")
	return c
}

func (a *app) boardGateResultCommand() *cobra.Command {
	var (
		verdict board.Verdict
		failed  bool
	)
	c := a.boardChange("gate-result CARD", "Record a verdict on a card", func(s *board.Status, args []string) (string, error) {
		if verdict.Passed == failed {
			return "", errors.New("give one of --passed and --failed")
		}
		counts, err := s.Record(board.ID(args[0]), verdict)
		if !counts {
			return "Noted, but the independent checker decides. `complete` hands the card to it.", err
		}
		return "Recorded. `complete` acts on it.", err
	})
	flags := c.Flags()
	flags.BoolVar(&verdict.Passed, "passed", false, "the receipt meets the instruction")
	flags.BoolVar(&failed, "failed", false, "it does not")
	flags.StringVarP(&verdict.Evidence, "evidence", "e", "", "why, as `text`, which may end in SUMMARY:, MADE: and CHECKED: segments")
	flags.StringVar(&verdict.Summary, "summary", "", "the result, in a `line`")
	flags.StringVar(&verdict.Made, "made", "", "what was made, in a `line`")
	flags.StringVar(&verdict.Checked, "checked", "", "how it was checked, in a `line`")
	return c
}

func (a *app) completeCard(root board.Root, id board.ID) error {
	var (
		run     *board.Status
		outcome board.Outcome
	)
	err := root.Change(func(s *board.Status) (err error) {
		run = s
		outcome, err = s.Complete(id)
		return err
	})
	if err != nil {
		return err
	}
	e, err := run.Find(id)
	if err != nil {
		return err
	}
	switch outcome {
	case board.Retry:
		return fmt.Errorf("%s failed attempt %d of %d: %s", e, e.LastFailedAttempt, run.Plan.Attempts(), e.LastFeedback)
	case board.Exhausted:
		return fmt.Errorf("%s failed its last attempt: %s\n%s gives it another", e, e.LastFeedback, run.Root().Command("retry", string(e.ID)))
	case board.HandedOver:
		return a.boardPrintf("Handed %s to the independent checker. You have nothing more to do.", e)
	case board.AlreadyDone:
		return a.boardPrintf("Already done: %s.", e)
	}
	if err := learnInBackground(run.Root(), e.ID); err != nil {
		warn("nothing will be learned from this card: " + err.Error())
	}
	return a.boardPrintf("Done: %s, %s. The run is %s.", e, e.Verdict().Label(), run.State)
}

// learnInBackground starts learn-card, whose model call no worker should wait for.
func learnInBackground(root board.Root, id board.ID) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	learn := exec.Command(self, "board", "learn-card", string(id), "--path", root.StatusPath, "--workflow", root.WorkflowPath)
	learn.Args[0] = "conduit"
	learn.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return learn.Start()
}
