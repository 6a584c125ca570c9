package worktree

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"conduit/internal/api"
	"conduit/internal/broadcast"
	"conduit/store"
	"conduit/workspace/history/historytest"
	"conduit/workspace/project"
)

// TestMain keeps the user's git settings away from the commands that only read, which
// run with this process's environment.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"GIT_CONFIG_GLOBAL": os.DevNull, "GIT_CONFIG_NOSYSTEM": "1"} {
		if err := os.Setenv(name, value); err != nil {
			panic(err)
		}
	}
	m.Run()
}

type fakeAgents struct {
	started   bool
	forgotten []string
}

func (a *fakeAgents) AnyIn(Tree) bool { return a.started }

func (a *fakeAgents) ForgetIn(_ context.Context, t Tree) error {
	a.forgotten = append(a.forgotten, t.Dir)
	return nil
}

// fixture is a Manager and a scratch repository, whose branch main has one commit with
// a.txt and a .gitignore of .env.
type fixture struct {
	Manager
	t       *testing.T
	agents  *fakeAgents
	repo    string
	project api.Project
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	t.Parallel()
	root := resolved(t.TempDir())
	f := &fixture{t: t, agents: &fakeAgents{}, repo: filepath.Join(root, "shop")}
	paths := store.Under(filepath.Join(root, "conduit"))
	f.check(paths.Create())
	projects, err := project.Load(paths, new(broadcast.Signal))
	f.check(err)
	f.Manager = Manager{Paths: paths, Agents: f.agents, Projects: projects, History: historytest.Open(t, paths, root), Env: api.Env{
		"PATH=" + os.Getenv("PATH"), "HOME=" + root, "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=Test", "GIT_AUTHOR_EMAIL=test@example.com",
		"GIT_COMMITTER_NAME=Test", "GIT_COMMITTER_EMAIL=test@example.com",
	}}
	f.write(f.repo, ".gitignore", ".env\n")
	f.runGit(f.repo, "init", "-qb", "main", "--template=")
	f.runGit(f.repo, "config", "maintenance.auto", "false")
	f.commit(f.repo, "a.txt", "one\n")
	f.project, err = projects.Open(f.repo, "")
	f.check(err)
	return f
}

func (f *fixture) check(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) wantError(err error, text string) {
	f.t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		f.t.Fatalf("the error is %v, want one with %q", err, text)
	}
}

func (f *fixture) runGit(dir string, args ...string) string {
	f.t.Helper()
	cmd := exec.Command("git", args...)
	cmd.Dir = dir
	cmd.Env = f.Env
	out, err := cmd.CombinedOutput()
	if err != nil {
		f.t.Fatalf("git %q: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (f *fixture) write(dir, name, text string) {
	f.t.Helper()
	path := filepath.Join(dir, name)
	f.check(os.MkdirAll(filepath.Dir(path), 0o700))
	f.check(os.WriteFile(path, []byte(text), 0o600))
}

// commit writes a file, and commits it with its name as the message.
func (f *fixture) commit(dir, name, text string) {
	f.t.Helper()
	f.write(dir, name, text)
	f.runGit(dir, "add", "--all")
	f.runGit(dir, "commit", "-qm", name)
}

func (f *fixture) wantFile(dir, name, want string) {
	f.t.Helper()
	got, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil || string(got) != want {
		f.t.Errorf("%s holds %q (%v), want %q", name, got, err, want)
	}
}

func (f *fixture) head(dir string) string {
	f.t.Helper()
	return f.runGit(dir, "rev-parse", "HEAD")
}

func (f *fixture) request() Request { return Request{Project: f.project, Dir: f.repo, Name: "alice"} }

// newTree makes the worktree "alice", and marks it as complete.
func (f *fixture) newTree() Tree {
	f.t.Helper()
	made, err := f.Create(f.t.Context(), f.request())
	f.check(err)
	f.check(f.Keep(made.Tree))
	return f.stored()
}

// stored returns the record of the only worktree.
func (f *fixture) stored() Tree {
	f.t.Helper()
	trees, err := f.records()
	if err != nil || len(trees) != 1 {
		f.t.Fatalf("the worktrees are %+v (%v), want one", trees, err)
	}
	return trees[0]
}

func (f *fixture) wantWork(tree Tree, summary string) {
	f.t.Helper()
	work, err := tree.Work(f.t.Context())
	if err != nil || work.Summary() != summary {
		f.t.Errorf("the work is %q (%v), want %q", work.Summary(), err, summary)
	}
}

// wantNoTree checks that no record, folder, branch or git metadata of a worktree is left.
func (f *fixture) wantNoTree() {
	f.t.Helper()
	if trees, err := f.records(); err != nil || len(trees) > 0 {
		f.t.Errorf("the worktrees are %+v (%v)", trees, err)
	}
	for _, dir := range []string{f.repo + project.WorktreesSuffix, filepath.Join(f.repo, ".git", "worktrees")} {
		if exists(dir) {
			f.t.Errorf("%s is left", dir)
		}
	}
	if branches := f.runGit(f.repo, "branch", "--list", branchPrefix+"*"); branches != "" {
		f.t.Errorf("branches are left: %s", branches)
	}
}
