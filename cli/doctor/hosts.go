package doctor

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"sync"

	"conduit/internal/rpc"
	"conduit/store/config"
)

// Hosts are the other machines that the settings list.
type Hosts struct {
	Listed []config.Host
	// Greet starts no server. Its error wraps fs.ErrNotExist if only that is missing.
	Greet func(context.Context, config.Host) (rpc.Welcome, error)
}

// hosts tries all at once, since a silent one takes a while. One that cannot be
// reached is only a warning: this machine works without it.
func (e Environment) hosts(ctx context.Context) []Finding {
	findings := make([][]Finding, len(e.Hosts.Listed))
	var all sync.WaitGroup
	for i, host := range e.Hosts.Listed {
		all.Go(func() { findings[i] = e.host(ctx, host) })
	}
	all.Wait()
	return slices.Concat(findings...)
}

func (e Environment) host(ctx context.Context, host config.Host) []Finding {
	welcome, err := e.Hosts.Greet(ctx, host)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return found(OK, host.Name+" answers, and has no server yet; attaching starts one", "")
	case err != nil:
		return found(Warn, err.Error(), "mend or remove the [[host]] named "+host.Name+" in "+e.ConfigFile+"; it must let you in with no password")
	case welcome.Version != e.Version:
		return found(Warn, host.Name+" runs "+welcome.Version+", and this command is "+e.Version,
			"run `conduit host add "+host.Name+" --upgrade`")
	}
	return found(OK, host.Name+" answers, and its server runs", "")
}
