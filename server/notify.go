package server

import (
	"context"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/server/notify"
)

type notifying struct{ *notify.Notifier }

func (s *server) startNotifier() {
	s.notifying.Notifier = notify.New(notify.Parts{
		Paths: s.paths, Settings: s.settings, Changed: &s.changed, Focused: s.terminals.focused, Redact: s.models.client.Redact,
		World:    func() api.World { return api.World{Agents: s.fleet.List(), Gates: s.gates.Open()} },
		Complain: func(text string) { s.terminals.notify(api.Notice{Text: text}) },
	})
	go s.notifying.Run(context.Background())
}

func notifyRoutes(mux *rpc.Mux[*session]) {
	route(mux, api.ShowNotifier, toRead, (*session).showNotifier)
	route(mux, api.TestNotifier, toManage, (*session).testNotifier)
	fromTerminal(mux, api.Present, toDecide, (*terminal).present)
}

func (s *session) showNotifier(context.Context, rpc.None) (api.NotifierStatus, error) {
	return s.notifying.Status()
}

func (s *session) testNotifier(ctx context.Context, none rpc.None) (rpc.None, error) {
	return none, s.notifying.Test(ctx)
}

func (t *terminal) present(rpc.None) error {
	t.notifying.Key(t.view.Load().Focus)
	return nil
}
