package server

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"conduit/agent"
	"conduit/agent/adapter"
	"conduit/board"
	"conduit/board/view"
	"conduit/board/worker"
	"conduit/internal/api"
	"conduit/internal/rpc"
)

func changeCard(_ context.Context, _ *caller, change api.CardChange) (string, error) {
	return view.ChangeCard(change)
}

func (h *boardHandlers) listWorkers(ctx context.Context, c *caller, _ rpc.None) ([]string, error) {
	kinds, err := h.agents.listKinds(ctx, c, rpc.None{})
	if err != nil {
		return nil, err
	}
	return worker.Names(api.Env(c.hello.Env).Get("CONDUCTOR_WORKER_CMD"), kinds)
}

// start does what `conduit board start` does, with the caller's environment.
func (h *boardHandlers) start(ctx context.Context, c *caller, order api.BoardStart) (rpc.None, error) {
	root := view.RootFromAPI(order.Root)
	if root.Dispatcher() != nil {
		return rpc.None{}, errors.New("these cards are being given out already")
	}
	if err := root.PrepareStart(); err != nil {
		return rpc.None{}, err
	}
	log, err := os.CreateTemp("", "conduit-run-")
	if err != nil {
		return rpc.None{}, err
	}
	defer os.Remove(log.Name())
	defer log.Close()
	pane, err := h.agents.start(ctx, c, api.NewAgent{Kind: adapter.Dispatcher, Dir: projectDir(root, c.hello.Dir), Args: []string{
		"board", "dispatch", "--dispatcher-log", log.Name(), "--path", root.StatusPath, "--workflow", root.WorkflowPath,
		"--worker", order.Worker, "--cap", strconv.Itoa(order.Cap),
	}})
	if err != nil {
		return rpc.None{}, err
	}
	dispatcher, err := c.findAgent(pane.ID)
	if err != nil {
		return rpc.None{}, err
	}
	running, ended := context.WithCancel(ctx)
	go func() {
		defer ended()
		h.removeOnExit(context.WithoutCancel(ctx), dispatcher)
	}()
	claimed, err := awaitClaim(running, root)
	if err != nil || claimed {
		return rpc.None{}, err
	}
	if s, err := root.ReadStatus(); err == nil && s.State.Finished() {
		return rpc.None{}, nil // the run was that short
	}
	printed, _ := io.ReadAll(log) // without it, the pane has stayed
	return rpc.None{}, errors.New(cmp.Or(strings.TrimSpace(strings.TrimPrefix(string(printed), "conduit: ")),
		"the dispatcher has ended; see the pane "+pane.Name))
}

// awaitClaim reports whether a dispatcher takes the root before ctx ends.
func awaitClaim(ctx context.Context, root board.Root) (bool, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	changed, err := root.Watch(ctx)
	if err != nil {
		return false, err
	}
	for range changed {
		// Recover waits for the root's lock, which is held until a claim is whole.
		if err := root.Recover(); err != nil || root.Dispatcher() != nil {
			return err == nil, err
		}
	}
	return false, nil
}

// removeOnExit removes a dispatcher's pane, since the board shows how its run has ended.
// That of one which was killed or has crashed stays.
func (h *boardHandlers) removeOnExit(ctx context.Context, dispatcher *agent.Agent) {
	const done, failed, stopped = 0, 1, 130
	exited, err := dispatcher.Wait(ctx, []api.State{api.Exited})
	if err == nil && exited.ExitCode != nil && slices.Contains([]int{done, failed, stopped}, *exited.ExitCode) {
		_ = h.fleet.Remove(ctx, dispatcher) // at worst its screen stays
	}
}

// projectDir is the folder that holds a root's .conductor, or else the given one.
func projectDir(root board.Root, otherwise string) string {
	for _, home := range []string{root.Dir, filepath.Dir(root.Dir)} {
		if filepath.Base(home) == board.Home {
			return filepath.Dir(home)
		}
	}
	return otherwise
}
