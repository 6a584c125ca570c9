package view

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"conduit/board"
	"conduit/internal/api"
)

// read makes the board that a query asks for, from the files as they are.
func (v *Viewer) read(q api.BoardQuery) api.Board {
	root, _ := locate(q)
	if root != v.root {
		v.root = root
		v.last = board.Snapshot{}
	}
	v.last = root.Load(v.last)
	stages := currentStages(root, v.last)
	problem := v.last.Problem

	var records []board.Record
	if q.Runs || q.Run != "" {
		var err error
		records, err = root.History()
		problem = errors.Join(problem, err)
	}
	if q.Run != "" {
		stages, problem = pastStages(root, records, q.Run)
	}
	b := compose(root, stages, q)
	b.Dispatched = v.last.Dispatcher != nil
	b.Queue = RootToAPI(board.Queue(home(q)))
	if q.Runs {
		b.Runs = summaries(root, records)
	}
	for _, other := range board.Roots(home(q)) {
		if other.Dir != root.Dir {
			b.Others++
		}
		if q.Workflows {
			shown := compose(other, currentStages(other, other.Load(board.Snapshot{})), api.BoardQuery{})
			b.Workflows = append(b.Workflows, api.RunSummary{BoardStage: shown.Active, Root: shown.Root, Name: shown.Name})
		}
	}
	slices.SortFunc(b.Workflows, func(a, b api.RunSummary) int { return cmp.Compare(a.Root.Dir, b.Root.Dir) })
	if problem != nil {
		b.Error = strings.ReplaceAll(problem.Error(), root.Dir+string(filepath.Separator), "")
	}
	v.readAt = time.Now()
	return b
}

// currentStages returns the stages of the run under way, or of the last one.
func currentStages(root board.Root, files board.Snapshot) (stages []stageView) {
	work := unstartedStage(files.Workflow)
	if files.Status != nil {
		work = newStageView(api.PhaseWork, files.Status)
	}
	phases := []api.Phase{api.PhaseCompile, api.PhaseIntegrate}
	for i, status := range []*board.Status{files.Compile, files.Integration} {
		if status == nil {
			continue
		}
		shaping := newStageView(phases[i], status)
		if work.State.Finished() && shaping.Began.After(work.Last) {
			work = unstartedStage(files.Workflow) // it leads to the next run
		}
		stages = append(stages, shaping)
	}
	if len(stages) > 0 {
		ended := root.LastEnding(work.status.RunID) // what finished before then led to an earlier run
		stages = slices.DeleteFunc(stages, func(p stageView) bool { return p.State.Finished() && p.Last.Before(ended) })
	}
	if files.Workflow != nil {
		stages = append(stages, work)
	}
	return stages
}

func pastStages(root board.Root, records []board.Record, runID string) ([]stageView, error) {
	i := slices.IndexFunc(records, func(r board.Record) bool { return r.RunID == runID })
	if i < 0 {
		return nil, fmt.Errorf("the run %s is no longer in history", runID)
	}
	status, err := root.Past(records[i])
	if err != nil {
		return nil, err
	}
	return []stageView{newStageView(api.PhaseWork, status)}, nil
}

func summaries(root board.Root, records []board.Record) (runs []api.RunSummary) {
	for _, r := range records {
		stage := api.BoardStage{State: api.RunState(r.State), Done: r.Done, Total: r.Total, Began: r.StartedAt.Time()}
		if status, err := root.Past(r); err == nil { // opening it says what is wrong
			stage = newStageView(api.PhaseWork, status).BoardStage
		}
		runs = append(runs, api.RunSummary{BoardStage: stage, Root: RootToAPI(root), Name: cmp.Or(r.RunName, r.RunID), RunID: r.RunID})
	}
	return runs
}

func compose(root board.Root, stages []stageView, q api.BoardQuery) api.Board {
	b := api.Board{Root: RootToAPI(root), Name: filepath.Base(root.Dir)}
	for _, p := range stages {
		b.Stages = append(b.Stages, p.BoardStage)
		b.Cards = append(b.Cards, p.cards...)
		if !p.Last.Before(b.Active.Last) {
			b.Active = p.BoardStage
		}
		if p.Phase == api.PhaseWork {
			b.Name = cmp.Or(p.status.Plan.Name, p.status.Workflow, b.Name)
			b.RunID = p.status.RunID
			b.Cap = p.status.Plan.MaxConcurrency
			b.Goal = oneLine(cmp.Or(p.status.Goal, p.status.Plan.Description))
		}
		if p.Phase == q.Card.Phase {
			b.Detail = p.detail(q.Card.ID)
		}
		for update := range p.updates {
			if byTime(update, b.Latest) >= 0 {
				b.Latest = update
			}
			if !q.Since.IsZero() && !update.At.Before(q.Since) {
				b.Log = append(b.Log, update)
			}
		}
	}
	// Once compiling or integrating is done, show the last stage.
	if n := len(b.Stages); b.Active.State == api.RunDone {
		b.Active = b.Stages[n-1]
	}
	b.Latest.Note = oneLine(b.Latest.Note)
	return b
}

func byTime(a, b api.CardUpdate) int { return cmp.Or(a.At.Compare(b.At), a.Seq-b.Seq) }

// oneLine makes one bounded line of prose.
func oneLine(text string) string {
	return strings.Join(strings.Fields(fmt.Sprintf("%.300s", text)), " ")
}
