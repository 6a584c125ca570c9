package server

import (
	"context"
	"errors"
	"fmt"

	"conduit/agent"
	"conduit/agent/event"
	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/server/message"
	"conduit/store"
	"conduit/workspace/check"
	"conduit/workspace/history"
	"conduit/workspace/project"
	"conduit/workspace/result"
)

func (s *Server) resultDeps() result.Deps {
	return result.Deps{
		Paths: s.deps.Paths, Table: s.results, History: s.history, Worktrees: s.worktreeHandlers().manager(nil).All,
		Agents: func() []api.Agent { return store.Convert(s.fleet.All(), (*agent.Agent).Workplace) },
		Settings: func(projectID string) (project.Settings, error) {
			home, err := s.projects.Find(projectID)
			if err != nil {
				return project.Settings{}, result.ErrNoCheck // trust ends when a project is forgotten
			}
			return project.TrustIn(s.deps.Paths).Settings(home)
		},
		EnvOf: func(agentID string) (env api.Env) {
			if a := s.fleet.ByID(agentID); a != nil {
				_, env = a.Surroundings()
			}
			return env
		},
		Tell: func(about api.Agent, text string) {
			s.team.Record(about.ProjectID, api.ActivityResult, about.Name, text)
			s.terminals.notify(api.Notice{Text: text})
		},
	}
}

func (s *Server) tellResults(e event.Event) {
	switch e.Kind {
	case event.Started, event.TurnEnded, event.Replied, event.Failed, event.Left, event.Removed:
		s.follower.Refresh(e.AgentID)
	}
}

// checkHandlers run and show the project's check in an agent's checkout.
type checkHandlers struct {
	paths    store.Paths
	projects *project.List
	history  *history.History
	messages *message.Service
	checks   *result.Checks
}

func (h checkHandlers) register(r *router) {
	route(r, api.ReadCheck, toRead, h.read)
	route(r, api.RunCheck, toManage, h.run)
	route(r, api.SendCheck, toManage, h.send)
	route(r, api.SetCheck, toDecide, h.set)
}

func (h checkHandlers) read(ctx context.Context, c *caller, name string) (api.Check, error) {
	return withAgent(c, name, func(a *agent.Agent) (api.Check, error) {
		latest, err := h.checks.Read(a.Workplace())
		if !seesSecrets(c) {
			latest.Output = h.history.Masker(ctx, history.AgentOf(a.Workplace()))(latest.Output)
		}
		return latest, err
	})
}

func (h checkHandlers) run(ctx context.Context, c *caller, name string) (api.Check, error) {
	return withAgent(c, name, func(a *agent.Agent) (api.Check, error) {
		info := a.Workplace()
		outcome, err := h.checks.Run(ctx, result.Order{Agent: info, Env: c.hello.Env})
		if !errors.Is(err, result.ErrNoCheck) {
			return outcome, err
		}
		likely := check.Suggest(project.Checkout(info.Dir))
		if likely == "" {
			return outcome, fmt.Errorf("%w; give it one with `conduit check %s --set COMMAND`", err, info.Name)
		}
		return outcome, fmt.Errorf("%w; a likely one is `%s`, which `conduit check %s --set '%[2]s'` puts in %[4]s", err, likely, info.Name, project.SettingsFile)
	})
}

// sentLines is how much of a check's output an agent is sent. It can run the check for the rest.
const sentLines = 80

func (h checkHandlers) send(ctx context.Context, c *caller, name string) (api.Delivery, error) {
	return withAgent(c, name, func(a *agent.Agent) (api.Delivery, error) {
		info := a.Workplace()
		failed, err := h.checks.Read(info)
		if err != nil {
			return api.Delivery{}, err
		}
		if failed.State != api.CheckFailed {
			return api.Delivery{}, fmt.Errorf("%s has no failed check to send; `conduit check %[1]s` runs one", info.Name)
		}
		failed.Output = h.history.Masker(ctx, history.AgentOf(info))(failed.Output)
		sent, err := h.messages.Send(info, message.Letter{From: c.author(), Text: failureMessage(failed)})
		if err != nil {
			return api.Delivery{}, err
		}
		return a.AwaitDelivery(ctx, sent.Receipts[0].MessageID), nil
	})
}

func failureMessage(failed api.Check) string {
	request := "Find the cause and fix it, without weakening the tests."
	if failed.MergedInto != "" {
		request = fmt.Sprintf("Merge %s into your branch to see it, and leave %[1]s itself as it is. %s", failed.MergedInto, request)
	}
	return fmt.Sprintf("The project's check %s. %s Its output ends:\n%s", failed.Headline(), request, failed.LastLines(sentLines))
}

func (h checkHandlers) set(_ context.Context, c *caller, setting api.CheckSetting) (rpc.None, error) {
	return onAgent(c, setting.Agent, func(a *agent.Agent) error {
		home, err := h.projects.Find(a.Info().ProjectID)
		if err != nil {
			return err
		}
		return project.TrustIn(h.paths).AddCheck(home, setting.Command)
	})
}
