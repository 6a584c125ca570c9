package dispatch

import (
	"context"
	"errors"
	"io/fs"

	"conduit/board"
	"conduit/board/compile"
	"conduit/board/integrate"
)

// RunSkill compiles a skill if need be, integrates the open insights, and
// dispatches whatever is not done. If all is done, or the input is another, it starts a
// fresh run.
func (d *Dispatcher) RunSkill(ctx context.Context, o compile.Options) error {
	say := func(line string) { d.say("%s", line) }
	if o.Model != nil {
		o.Model = capWaitingModel{o.Model, func() { say(capNote) }}
	}
	if _, err := compile.IfNeeded(ctx, d.Root, o, say); err != nil {
		return err
	}
	skill, err := compile.ReadSkill(o.Skill)
	if err != nil {
		return err
	}
	d.skill = skill.Path
	last, err := d.Root.ReadStatus()
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	resume := err == nil && last.State != board.Done && last.Steps.Count(board.Done) < len(last.Steps) && (d.Input == "" || d.Input == last.Input)
	insights := integrate.Options{Model: o.Model, Skill: skill.Text}
	if resume {
		insights.RunID = last.RunID
	}
	integrated, err := integrate.Run(ctx, d.Root, insights, say)
	if err != nil {
		return err
	}
	if _, err := board.ValidateFile(d.Root.WorkflowPath); err != nil {
		return err
	}
	if resume {
		d.say("Resuming run %s, with %d of %d cards done", last.RunID, last.Steps.Count(board.Done), len(last.Steps))
		err = d.Root.Change(func(s *board.Status) error {
			s.Restart()
			return nil
		})
	} else {
		_, err = d.Root.StartRun(integrated.RunID, "")
	}
	if err != nil {
		return err
	}
	return d.Dispatch(ctx)
}
