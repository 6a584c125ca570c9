package server

import (
	"context"

	"conduit/server/notify"
	"conduit/wire"
)

type notifying struct{ *notify.Notifier }

func (s *server) startNotifier() {
	s.notifying.Notifier = notify.New(notify.Parts{
		Paths: s.paths, Changed: &s.changed, Focused: s.terminals.focused, Redact: s.models.client.Redact,
		World:    func() wire.World { return wire.World{Agents: s.fleet.List(), Gates: s.gates.Open()} },
		Complain: func(text string) { s.terminals.notify(wire.Notice{Text: text}) },
	})
	go s.notifying.Run(context.Background())
}

func notifyRoutes(mux *wire.Mux[*session]) {
	route(mux, wire.ShowNotifier, toRead, (*session).showNotifier)
	route(mux, wire.TestNotifier, toManage, (*session).testNotifier)
	fromTerminal(mux, wire.Present, toDecide, (*terminal).present)
}

func (s *session) showNotifier(context.Context, wire.None) (wire.NotifierStatus, error) {
	return s.notifying.Status()
}

func (s *session) testNotifier(ctx context.Context, none wire.None) (wire.None, error) {
	return none, s.notifying.Test(ctx)
}

func (t *terminal) present(wire.None) error {
	t.notifying.Key(t.view.Load().Focus)
	return nil
}
