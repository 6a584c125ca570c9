package learn

import (
	"context"
	_ "embed" // the prompts
	"errors"
	"fmt"
	"slices"
	"strings"

	"conduit/board"
	"conduit/board/model"
	"conduit/board/shaping"
)

//go:embed prompts/verdict.md
var verdictPrompt string

// verdictSummaries are what the board shows of a verdict.
type verdictSummaries struct {
	Summary string `json:"summary"`
	Made    string `json:"made"`
	Checked string `json:"checked"`
}

func (l verdictSummaries) Validate() error {
	if slices.ContainsFunc([]string{l.Summary, l.Made, l.Checked}, incomplete) {
		return errors.New(`"summary", "made" and "checked" must each be a whole sentence`)
	}
	return nil
}

// incomplete reports whether a line is missing or was cut off.
func incomplete(line string) bool {
	line = strings.TrimSpace(line)
	return line == "" || strings.HasSuffix(line, "…") || strings.HasSuffix(line, "...")
}

// Backfill has a model write the display lines that a run's verdicts lack, and
// counts the verdicts. Each is saved as it comes, unless this is a dry run. The
// model may be nil if there is nothing to repair.
func Backfill(ctx context.Context, m model.Model, root board.Root, dryRun bool, say shaping.Logger) (repaired int, err error) {
	run, err := root.ReadStatus()
	if err != nil {
		return 0, err
	}
	for id := range run.Steps.All() {
		e, err := run.Find(id)
		if err != nil || e.Verdict() == nil {
			continue
		}
		v := e.Verdict()
		if (verdictSummaries{v.Summary, v.Made, v.Checked}).Validate() == nil {
			continue
		}
		q := model.Question{Role: "verdict-normalizer", Attempt: 1, Prompt: verdictPrompt + shaping.Data("verdict", v)}
		written, err := model.AskWithRetry[verdictSummaries](ctx, m, q)
		if err == nil && !dryRun {
			err = root.Change(func(now *board.Status) error { return written.fillIn(now, id, v.CheckID) })
		}
		if err != nil {
			return repaired, fmt.Errorf("%s: %w", e, err)
		}
		repaired++
		say.Printf("%s: %s", e, written.Summary)
	}
	return repaired, nil
}

// fillIn replaces a verdict's incomplete summaries, unless the verdict has been replaced
// meanwhile.
func (l verdictSummaries) fillIn(run *board.Status, id board.ID, checkID string) error {
	e, err := run.Find(id)
	if err != nil || e.Verdict() == nil || e.Verdict().CheckID != checkID {
		return err
	}
	v := e.Verdict()
	if v.Summary == e.Card.Summary { // it only stood in for the verdict's own
		v.Summary = ""
	}
	for line, written := range map[*string]string{&v.Summary: l.Summary, &v.Made: l.Made, &v.Checked: l.Checked} {
		if incomplete(*line) {
			*line = written
		}
	}
	return nil
}
