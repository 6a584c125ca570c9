package board

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"conduit/internal/textfmt"
)

// Home is the folder of a project that is a root, or holds roots.
const Home = ".conductor"

const (
	workflowFile  = "workflow.json"
	statusFile    = "status.json"
	cardsFile     = "cards.json"
	knowledgeFile = "knowledge.json"
	markerFile    = "pending-apply.json"
	claimFile     = "dispatcher.json"
	artifactsDir  = "artifacts"
	historyDir    = "history"
	replacedDir   = "replaced"
	runsDir       = "runs"
)

// Root names the files of one workflow. They need not exist.
type Root struct {
	Dir          string
	StatusPath   string
	WorkflowPath string
}

// RootAt returns the root in dir, with absolute paths.
func RootAt(dir string) Root {
	dir = absolute(dir)
	return Root{Dir: dir, StatusPath: filepath.Join(dir, statusFile), WorkflowPath: filepath.Join(dir, workflowFile)}
}

// Path returns the path of a file in the root.
func (r Root) Path(names ...string) string { return filepath.Join(r.Dir, filepath.Join(names...)) }

// planPath leads from the root to its workflow, and is empty for workflow.json.
func (r Root) planPath() string {
	if from, err := filepath.Rel(r.Dir, r.WorkflowPath); err == nil && from != workflowFile {
		return from
	}
	return ""
}

// Command is a verb for this root as a person would type it in the current directory,
// between backticks.
func (r Root) Command(args ...string) string {
	relative := func(path string) string {
		if from, err := filepath.Rel(absolute("."), path); err == nil && filepath.IsLocal(from) {
			return from
		}
		return path
	}
	// Any root but the flat one may have ceased to be the default by then.
	switch r.StatusPath {
	case RootAt(Home).StatusPath:
	case r.Path(statusFile):
		args = append(args, "--dir", relative(r.Dir))
	default:
		args = append(args, "--path", relative(r.StatusPath))
	}
	return "`conduit board " + textfmt.ShellWords(args...) + "`"
}

// Location is what a command line says of a root. Every part is optional.
type Location struct {
	Dir      string // --dir
	Status   string // --path
	Workflow string // --workflow
}

// Root finds the root, from the current directory. The default is the flat
// workflow, else the root that changed last, else an empty flat one.
func (l Location) Root() Root {
	var root Root
	switch beside := RootAt(filepath.Dir(l.Workflow)); {
	case l.Status != "":
		root = RootAt(filepath.Dir(l.Status))
		root.StatusPath = absolute(l.Status)
	case l.Dir != "":
		root = defaultRoot(l.Dir)
	case l.Workflow != "" && (beside.inHome() || exists(beside.StatusPath)):
		root = beside
	case l.Workflow != "":
		root = RootAt(Home)
	default:
		root = defaultRoot(Home)
	}
	if l.Workflow != "" {
		root.WorkflowPath = absolute(l.Workflow)
	}
	return root
}

func (r Root) inHome() bool {
	return filepath.Base(r.Dir) == Home || filepath.Base(filepath.Dir(r.Dir)) == Home
}

func defaultRoot(dir string) Root {
	if flat := RootAt(dir); exists(flat.WorkflowPath) || filepath.Base(flat.Dir) != Home {
		return flat
	}
	return append(Roots(dir), RootAt(dir))[0]
}

// Roots lists the roots of a [Home] folder, itself included, latest changed first.
func Roots(home string) []Root {
	candidates := []Root{RootAt(home)}
	entries, _ := os.ReadDir(home) // no folder, no roots
	for _, entry := range entries {
		candidates = append(candidates, RootAt(filepath.Join(home, entry.Name())))
	}
	changed := map[Root]time.Time{}
	for _, root := range candidates {
		for _, path := range []string{root.StatusPath, root.WorkflowPath, root.Progress(Compiling).StatusPath} {
			if file, err := os.Stat(path); err == nil && file.ModTime().After(changed[root]) {
				changed[root] = file.ModTime()
			}
		}
	}
	roots := slices.DeleteFunc(candidates, func(r Root) bool { return changed[r].IsZero() })
	slices.SortStableFunc(roots, func(a, b Root) int { return changed[b].Compare(changed[a]) })
	return roots
}

// ReadWorkflow reads the plan without validating it. Like the other readers it
// takes no lock, and its error is fs.ErrNotExist if there is no file.
func (r Root) ReadWorkflow() (*Workflow, error) {
	w, err := ReadJSON[Workflow](r.WorkflowPath)
	if err != nil {
		return nil, err
	}
	return &w, nil
}

// CardsPath returns the path of cards.json.
func (r Root) CardsPath() string { return r.Path(cardsFile) }

// ReadCards reads cards.json.
func (r Root) ReadCards() ([]Card, error) { return ReadJSON[[]Card](r.CardsPath()) }

// KnowledgePath returns the path of knowledge.json.
func (r Root) KnowledgePath() string { return r.Path(knowledgeFile) }

// ReadKnowledge reads knowledge.json. No file is no knowledge.
func (r Root) ReadKnowledge() (*Knowledge, error) {
	k, err := ReadJSON[Knowledge](r.KnowledgePath())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return &k, nil
}

// ReadStatus reads the run along with its plan, which is empty if there is no such
// file. If its dispatcher was killed, the timer stands at the latest update.
func (r Root) ReadStatus() (*Status, error) {
	s, err := ReadJSON[Status](r.StatusPath)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("no run has started (`conduit board status-init` starts one): %w", err)
	}
	if err != nil {
		return nil, err
	}
	if s.PlanPath != "" && r.WorkflowPath == r.Path(workflowFile) {
		r.WorkflowPath = r.Path(s.PlanPath)
	}
	plan, err := r.ReadWorkflow()
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	s.attach(r, cmp.Or(plan, &Workflow{}))
	if s.RunningSince != "" && s.orphaned() {
		_, latest := s.LatestBeat()
		s.StopTimer(latest.At.Time())
	}
	return &s, nil
}

func absolute(path string) string {
	if whole, err := filepath.Abs(path); err == nil {
		return whole
	}
	return path
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
