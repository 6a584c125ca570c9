package server

import (
	"context"
	"errors"

	"conduit/agent"
	"conduit/agent/controller"
	"conduit/agent/launch"
	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/server/decision"
	"conduit/workspace/project"
	"conduit/workspace/result"
)

// agentHandlers start, stop, read and type into agents.
type agentHandlers struct {
	fleet     *agent.Fleet
	launcher  *launch.Launcher
	projects  *project.List
	decisions *decision.Service
	worktrees worktreeHandlers
	results   *result.Follower
}

func (h agentHandlers) register(r *router) {
	route(r, api.ListAgents, toRead, h.list)
	route(r, api.FindAgent, toRead, findAgent)
	route(r, api.ListKinds, toRead, h.listKinds)
	route(r, api.Capture, toRead, capture)
	route(r, api.Scrollback, toRead, scrollback)
	route(r, api.WaitAgent, toRead, waitAgent)
	route(r, api.StartAgent, toManage, h.start)
	route(r, api.StartGroup, toManage, asFileOperation(h.worktrees.operations, h.startGroup))
	route(r, api.KeepAgent, toManage, asFileOperation(h.worktrees.operations, h.keep))
	route(r, api.StartPanes, toManage, h.startPanes)
	route(r, api.RenameAgent, toManage, h.rename)
	route(r, api.RestartAgent, toManage, h.restart)
	route(r, api.StopAgent, toManage, stopAgent)
	route(r, api.SetTask, toManage, setTask)
	route(r, api.SetAutoContinue, toManage, setAutoContinue)
	route(r, api.DeliverNow, toManage, deliverNow)
	route(r, api.TypeKeys, toManage, typeKeys)
	route(r, api.SetLog, toManage, setLog)
	route(r, api.StartShellAgent, toSpeak, startShellAgent)
	route(r, api.RunHook, toSpeak, runHook)
	route(r, api.GuardCommand, toSpeak, h.guardCommand)
}

func (h agentHandlers) list(ctx context.Context, c *caller, _ rpc.None) ([]api.Agent, error) {
	h.results.Await(ctx)
	return inScope(c, c.profile.withOwnMarks(h.fleet.List()), func(a api.Agent) string { return a.Project })
}

func (h agentHandlers) listKinds(_ context.Context, c *caller, _ rpc.None) ([]api.Kind, error) {
	return h.launcher.Kinds(c.hello.Env)
}

func (h agentHandlers) rename(_ context.Context, c *caller, r api.Rename) (rpc.None, error) {
	defer h.decisions.RefreshNames()
	return onAgent(c, r.Target, func(a *agent.Agent) error { return h.fleet.Rename(a, r.Name) })
}

func (h agentHandlers) restart(ctx context.Context, c *caller, name string) (api.Agent, error) {
	return withAgent(c, name, func(a *agent.Agent) (api.Agent, error) {
		err := h.fleet.Restart(context.WithoutCancel(ctx), a, c.hello.Env) // the caller may be in that pane
		return a.Info(), err
	})
}

func findAgent(_ context.Context, c *caller, name string) (api.Agent, error) {
	return withAgent(c, name, func(a *agent.Agent) (api.Agent, error) { return a.Info(), nil })
}

func stopAgent(ctx context.Context, c *caller, name string) (rpc.None, error) {
	return onAgent(c, name, func(a *agent.Agent) error { return a.Stop(ctx) })
}

func setTask(_ context.Context, c *caller, t api.Task) (rpc.None, error) {
	return onAgent(c, t.Agent, func(a *agent.Agent) error {
		a.SetTask(t.Text)
		return nil
	})
}

func setAutoContinue(_ context.Context, c *caller, choice api.AutoContinueChoice) (api.AutoContinue, error) {
	return withAgent(c, choice.Agent, func(a *agent.Agent) (api.AutoContinue, error) { return a.AutoContinue(choice.Switch) })
}

func deliverNow(_ context.Context, c *caller, name string) (rpc.None, error) {
	return onAgent(c, name, func(a *agent.Agent) error {
		a.DeliverNow()
		return nil
	})
}

func typeKeys(_ context.Context, c *caller, keys api.Keys) (rpc.None, error) {
	who := controller.Person
	if c.principal.inside() {
		who = controller.Program
	}
	return onAgent(c, keys.Agent, func(a *agent.Agent) error { return a.TypeKeys(keys, who) })
}

func capture(_ context.Context, c *caller, e api.Excerpt) ([]string, error) {
	return withAgent(c, e.Agent, func(a *agent.Agent) ([]string, error) {
		if e.Styled {
			return a.StyledText(e.History), nil
		}
		return a.Text(e.History), nil
	})
}

func setLog(_ context.Context, c *caller, choice api.LogChoice) (string, error) {
	return withAgent(c, choice.Agent, func(a *agent.Agent) (string, error) {
		if choice.Off {
			return a.StopLog(), nil
		}
		return a.StartLog(choice.File)
	})
}

func scrollback(_ context.Context, c *caller, name string) ([]api.HistoryRow, error) {
	return withAgent(c, name, func(a *agent.Agent) ([]api.HistoryRow, error) { return a.Scrollback(), nil })
}

func waitAgent(ctx context.Context, c *caller, w api.Wait) (api.Agent, error) {
	return withAgent(c, w.Agent, func(a *agent.Agent) (api.Agent, error) { return a.Wait(ctx, w.States) })
}

func startShellAgent(_ context.Context, c *caller, g api.ShellAgent) (api.Command, error) {
	if c.principal.pane == nil {
		return api.Command{}, errors.New("this does not run in one of the server's panes")
	}
	return c.principal.pane.Adopt(g, c.principal.pid, c.hello.Dir, c.hello.Env)
}

func runHook(_ context.Context, c *caller, hook api.Hook) (api.HookReply, error) {
	if c.principal.pane == nil {
		return api.HookReply{}, errors.New("this hook does not run under one of the server's agents")
	}
	return c.principal.pane.Hook(c.connected, hook, c.principal.ancestry)
}

// guardCommand lets go what runs under neither an agent nor a check, such as a daemon that has its PATH.
func (h agentHandlers) guardCommand(ctx context.Context, c *caller, command api.GuardedCommand) (refusal string, err error) {
	if c.principal.pane != nil {
		return c.principal.pane.Guard(c.connected, command, c.principal.ancestry[1:])
	}
	agentID, checkout, inCheck := h.results.Checks.Above(c.principal.ancestry)
	if a := h.fleet.ByID(agentID); inCheck && a != nil && len(command.Args) > 0 {
		return h.fleet.GuardCheck(ctx, a, checkout, command), nil
	}
	return "", nil
}
