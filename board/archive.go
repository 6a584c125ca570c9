package board

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// IntegrationSummary is the file in a run's folder that says how the plan changed before it.
const IntegrationSummary = "integration-summary.json"

// Summary is summary.json in a run's folder.
type Summary struct {
	RunID                string   `json:"run_id"`
	Skill                string   `json:"skill"`
	Started              Time     `json:"started"`
	Finished             Time     `json:"finished"`
	DurationSeconds      int      `json:"duration_seconds"`
	CardCount            int      `json:"card_count"`
	Outcome              State    `json:"outcome"`
	CardsPassed          int      `json:"cards_passed"`
	CardsFailed          int      `json:"cards_failed"`
	TotalCheckerAttempts int      `json:"total_checker_attempts"`
	IntegrationTier      Raw      `json:"integration_tier"`
	IntegrationChanges   []Raw    `json:"integration_changes"`
	NewKnowledgeItems    []string `json:"new_knowledge_items"`
	OpenComments         int      `json:"open_comments"`
}

// Record is a past run: a file in history/.
type Record struct {
	RunID       string `json:"run_id"`
	RunName     string `json:"run_name"`
	Workflow    string `json:"workflow"`
	State       State  `json:"status"`
	StartedAt   Time   `json:"started_at"`
	CompletedAt Time   `json:"completed_at"`
	ArchivedAt  Time   `json:"archived_at"`
	Done        int    `json:"done"`
	Total       int    `json:"total"`
	Snapshot    struct {
		Status        Raw    `json:"status"`
		WorkflowJSON  string `json:"workflowJson"`
		KnowledgeJSON string `json:"knowledgeJson"`
	} `json:"snapshot"`
}

// RunDir returns the folder that keeps a run's files, relative to the root.
func RunDir(runID string) string {
	if !plainName(runID) {
		runID = Slug(runID)
	}
	return filepath.Join(runsDir, runID)
}

// recordPrefix begins the name of a run's file in history/.
func recordPrefix(runID string) string { return filepath.Base(RunDir(runID)) + "_" }

// archive records a run that has ended. If it is taken up and ends again, the
// record is replaced.
func (tx *Tx) archive() error {
	s := tx.status
	dir := RunDir(tx.status.RunID)
	k, err := tx.Knowledge()
	if err != nil {
		return err
	}
	summary := s.summary()
	for _, note := range s.Notes {
		if note.Status != Open {
			continue
		}
		summary.OpenComments++
		item := Item{Source: FromHuman, SourceCard: note.Step, SourceCardTitle: note.CardTitle, Detail: note.Text}
		item.Title = cmp.Or(note.CardTitle, headline(note.Text))
		if _, _, err := tx.Learn(item); err != nil {
			return err
		}
	}
	for _, item := range k.Items {
		if item.SourceRun == s.RunID {
			summary.NewKnowledgeItems = append(summary.NewKnowledgeItems, item.ID)
		}
	}
	record := Record{
		RunID: s.RunID, RunName: s.RunName, Workflow: s.Workflow, State: s.State, StartedAt: s.StartedAt,
		CompletedAt: summary.Finished, ArchivedAt: now(), Done: summary.CardsPassed, Total: summary.CardCount,
	}
	status, err1 := Encode(s)
	plan, err2 := Encode(s.Plan)
	knowledge, err3 := Encode(k)
	record.Snapshot.Status = status
	record.Snapshot.WorkflowJSON = string(plan)
	record.Snapshot.KnowledgeJSON = string(knowledge)
	tx.files = append(tx.files, stagedFile{tx.root.Path(dir, statusFile), status})
	tx.Put(filepath.Join(dir, "summary.json"), summary)
	tx.Put(filepath.Join(dir, "developer_notes.json"), s.Notes)
	tx.Put(filepath.Join(historyDir, recordPrefix(s.RunID)+Slug(s.Workflow)+".json"), record)
	return errors.Join(err1, err2, err3)
}

func (s *Status) summary() Summary {
	summary := Summary{
		RunID: s.RunID, Skill: s.Workflow, Started: s.StartedAt, Finished: cmp.Or(s.EndedAt, now()), Outcome: s.State,
		CardCount: len(s.Steps), CardsPassed: s.Steps.Count(Done), CardsFailed: s.Steps.Count(Failed),
	}
	if started := s.StartedAt.Time(); !started.IsZero() {
		summary.DurationSeconds = int(summary.Finished.Time().Sub(started).Round(time.Second).Seconds())
	}
	for _, step := range s.Steps {
		if step.State == Done && step.Verdict() != nil {
			summary.TotalCheckerAttempts += max(step.Attempt, 1)
		} else {
			summary.TotalCheckerAttempts += step.LastFailedAttempt
		}
	}
	integration, _ := ReadJSON[struct { // most runs follow no integration
		Tier    Raw   `json:"tier"`
		Changes []Raw `json:"changes"`
	}](s.root.Path(RunDir(s.RunID), IntegrationSummary))
	summary.IntegrationTier = integration.Tier
	summary.IntegrationChanges = integration.Changes
	return summary
}

// History lists past runs, latest first. The error names the files that could
// not be read; the others are listed all the same.
func (r Root) History() (records []Record, err error) {
	entries, err := os.ReadDir(r.Path(historyDir))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".json" {
			continue
		}
		if record, readErr := ReadJSON[Record](r.Path(historyDir, entry.Name())); readErr != nil {
			err = errors.Join(err, readErr)
		} else {
			records = append(records, record)
		}
	}
	slices.SortStableFunc(records, func(a, b Record) int { return cmp.Compare(b.StartedAt, a.StartedAt) })
	return records, err
}

// LastEnding is when the latest run other than this one was put in history.
func (r Root) LastEnding(runID string) (last time.Time) {
	entries, _ := os.ReadDir(r.Path(historyDir)) // no folder, no runs
	for _, entry := range entries {
		if file, err := entry.Info(); err == nil && file.ModTime().After(last) && !strings.HasPrefix(entry.Name(), recordPrefix(runID)) {
			last = file.ModTime()
		}
	}
	return last
}

// Past returns a run as it ended. Its receipts are the copies in its own folder.
func (r Root) Past(record Record) (*Status, error) {
	s, err := Decode[Status]("the status of run "+record.RunID, record.Snapshot.Status)
	if err != nil {
		return nil, err
	}
	plan, err := Decode[Workflow]("the workflow of run "+record.RunID, []byte(cmp.Or(record.Snapshot.WorkflowJSON, "{}")))
	if err != nil {
		return nil, err
	}
	s.attach(RootAt(r.Path(RunDir(record.RunID))), &plan)
	return &s, nil
}
