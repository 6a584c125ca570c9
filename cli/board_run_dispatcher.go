package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"conduit/board"
	"conduit/board/dispatch"
	"conduit/board/model"
	"conduit/board/worker"
	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/internal/textfmt"
	"conduit/ptyhost"
	"conduit/store"
	"conduit/workspace/project"
)

const (
	interrupted exitStatus = 130
	// errorPrefix starts the line with the dispatcher's error, if it fails.
	errorPrefix = "conduit: "
)

type dispatcherJob func(context.Context, *dispatch.Dispatcher) error

// dispatch runs a job in a pane of its own, where it outlives this terminal: the
// same command starts again there, and this one follows it.
func (a *app) dispatch(ctx context.Context, d dispatchOptions, root board.Root, job dispatcherJob) error {
	if err := api.CheckText(d.input); err != nil && d.input != "" {
		return fmt.Errorf("--input: %w", err)
	}
	if d.log == "" {
		return a.followDispatcher(ctx, d, root)
	}
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	out := a.out
	// A dispatcher that is restarted has no follower, and so no log.
	if log, err := os.OpenFile(d.log, os.O_WRONLY|os.O_APPEND, 0); err == nil {
		defer os.Remove(d.log)
		defer log.Close()
		out = io.MultiWriter(log, out)
	}
	err := a.runDispatcher(ctx, d, root, out, job)
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		fmt.Fprintln(out, "Stopped. The same command takes the run up again.")
		return interrupted
	default:
		fmt.Fprintln(out, errorPrefix+textfmt.Visible(err.Error()))
		return exitStatus(1)
	}
}

func (a *app) runDispatcher(ctx context.Context, d dispatchOptions, root board.Root, out io.Writer, job dispatcherJob) error {
	if err := d.cap.orVariable("CONDUCTOR_MAX_CONCURRENCY"); err != nil {
		return err
	}
	home, err := a.ownProject(ctx)
	if err != nil {
		return err
	}
	panes, err := a.workerPanes(ctx, d, home)
	if err != nil {
		return err
	}
	checker, err := model.Choose(a.paths, os.Environ())
	if err != nil && !errors.Is(err, model.ErrNone) {
		return err
	}
	settings, err := project.TrustIn(a.paths).Settings(home)
	if errors.Is(err, project.ErrUntrusted) {
		fmt.Fprintf(out, "%v, so no check or set-up runs; see `conduit project trust`.\n", err)
	} else if err != nil {
		return err
	}

	state := a.paths.In("boards", project.IDOf(root.Dir))
	panes.Scratch = filepath.Join(state, scratchPrefix+strconv.Itoa(os.Getpid()))
	c := dispatch.Config{
		Root: root, Host: panes, Server: panes, Checker: checker, Learner: checker, Check: strings.TrimSpace(settings.Check.Command),
		Input: d.input, Cap: int(d.cap), Timing: d.timing,
		Worker: fmt.Sprintf("%s, %s", panes.Choice, panes.Limits), Program: ownProgram(), Out: out,
	}
	defer os.Remove(state) // if it is empty
	defer os.RemoveAll(panes.Scratch)
	if panes.Choice.IsAgent() {
		c.Copies = a.cardCopies(root, filepath.Join(state, "copies"), settings)
		err = os.MkdirAll(panes.Scratch, store.DirMode)
	} else {
		c.Script, err = dispatch.WriteScript(panes.Scratch, c.Program)
	}
	if err != nil {
		return err
	}
	dispatcher, err := dispatch.Claim(ctx, c)
	if err != nil {
		return err
	}
	defer dispatcher.Close()
	if err := clearOtherScratch(ctx, panes); err != nil {
		return err
	}
	return job(ctx, dispatcher)
}

// scratchPrefix starts the name of each dispatcher's own folder.
const scratchPrefix = "dispatcher-"

// clearOtherScratch removes what killed dispatchers of the same workflow have left.
func clearOtherScratch(ctx context.Context, panes *worker.Panes) error {
	state := filepath.Dir(panes.Scratch)
	entries, err := os.ReadDir(state)
	for _, entry := range entries {
		if dir := filepath.Join(state, entry.Name()); strings.HasPrefix(entry.Name(), scratchPrefix) && dir != panes.Scratch {
			err = errors.Join(err, panes.ClearScratch(ctx, dir))
		}
	}
	return err
}

// ownProject returns that of the dispatcher's pane.
func (a *app) ownProject(ctx context.Context) (api.Project, error) {
	own, err := callThroughRestarts(ctx, a, api.FindAgent, os.Getenv(ptyhost.PaneVariable))
	if err != nil {
		return api.Project{}, err
	}
	projects, err := callThroughRestarts(ctx, a, api.ListProjects, rpc.None{})
	if i := slices.IndexFunc(projects, func(p api.Project) bool { return p.ID == own.ProjectID }); i >= 0 {
		return projects[i], nil
	}
	return api.Project{}, cmp.Or(err, errors.New("the dispatcher's project has been removed"))
}

func (a *app) workerPanes(ctx context.Context, d dispatchOptions, home api.Project) (*worker.Panes, error) {
	var descendants positive
	if err := descendants.orVariable("CONDUCTOR_WORKER_CAP"); err != nil {
		return nil, err
	}
	settings, err := a.loadConfig()
	if err != nil {
		return nil, err
	}
	choice, err := worker.Choose(d.worker, os.Getenv("CONDUCTOR_WORKER_CMD"), func() ([]api.Kind, error) {
		return callThroughRestarts(ctx, a, api.ListKinds, rpc.None{})
	})
	limits := worker.Limits{
		Time:        cmp.Or(d.timeoutMS.milliseconds(), settings.Board.WorkerTimeout.Duration),
		Descendants: cmp.Or(int(descendants), worker.DefaultDescendants),
	}
	return &worker.Panes{Choice: choice, Limits: limits, Hello: a.hello(), Dial: a.dial, Project: home.ID}, err
}
