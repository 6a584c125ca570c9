package server

import (
	"context"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/server/notify"
)

// notifyHandlers show and test the command that reaches a person who is away.
type notifyHandlers struct{ notifier *notify.Notifier }

func (h notifyHandlers) register(r *router) {
	route(r, api.ShowNotifier, toRead, h.show)
	route(r, api.TestNotifier, toManage, h.test)
	fromTerminal(r, api.Present, toDecide, h.present)
}

func (h notifyHandlers) show(context.Context, *caller, rpc.None) (api.NotifierStatus, error) {
	return h.notifier.Status()
}

func (h notifyHandlers) test(ctx context.Context, _ *caller, none rpc.None) (rpc.None, error) {
	return none, h.notifier.Test(ctx)
}

func (h notifyHandlers) present(t *terminal, _ rpc.None) error {
	h.notifier.KeyPressed(t.view.Load().Focus)
	return nil
}
