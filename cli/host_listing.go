package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"conduit/cli/remote"
	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/keeper"
	"conduit/store/config"
)

// hostListing is a listing whose --all adds what pick takes from each listed host.
func hostListing[T any](a *app, use, short string, t table[T], method rpc.Method[rpc.None, []T], pick func(remote.Status) []T) *cobra.Command {
	var asJSON, everywhere bool
	c := command(use, short, func(ctx context.Context, _ []string) error {
		items, err := call(ctx, a, method, rpc.None{})
		if err != nil {
			return err
		}
		if everywhere {
			hosts, complete := a.askHosts(ctx)
			for _, host := range hosts {
				items = append(items, pick(host)...)
			}
			if !complete {
				t.empty = "None on the machines that answered."
			}
		}
		return t.show(a.out, items, asJSON)
	})
	jsonFlag(c, &asJSON)
	c.Flags().BoolVarP(&everywhere, "all", "a", false, "include the listed hosts', as host:name")
	return c
}

// askHosts returns what the listed hosts have, in --project if that is given, and warns of
// each that cannot be asked. An agent sees only its own project, so for one it asks none.
func (a *app) askHosts(ctx context.Context) (answered []remote.Status, complete bool) {
	hosts, err := a.hostsInSettings()
	if len(hosts) == 0 {
		return nil, err == nil // connecting has warned of bad settings
	}
	under := remote.CallerScope(ctx, a.paths.Socket())
	if under == rpc.UnderAgent {
		return nil, false
	}
	complete = true
	for _, s := range a.otherServers(ctx, hosts, under) {
		if s.Err != nil {
			warn(s.Err.Error())
			complete = false
			continue
		}
		if a.project != "" {
			project := s.Name + ":" + a.project
			s.Agents = slices.DeleteFunc(s.Agents, func(each api.Agent) bool { return each.Project != project })
			s.Gates = slices.DeleteFunc(s.Gates, func(each api.Gate) bool { return each.Project != project })
		}
		answered = append(answered, s)
	}
	return answered, complete
}

// otherServers asks the hosts, and leaves out any that is this machine, or is listed twice.
func (a *app) otherServers(ctx context.Context, hosts []config.Host, under rpc.CallerScope) (others []remote.Status) {
	seen := map[string]bool{}
	if here, err := dialSocket(ctx, a.paths.Socket(), rpc.Hello{ReadOnly: true}); err == nil {
		seen[here.Server.Instance] = true
		_ = here.Close()
	}
	for _, s := range remote.AskAll(ctx, hosts, Version(), under) {
		if s.Server.Instance == "" || !seen[s.Server.Instance] {
			others = append(others, s)
		}
		seen[s.Server.Instance] = true
	}
	return others
}

// hostsForKeeper runs in the server, on the person's behalf, over connections that can only read.
func (a *app) hostsForKeeper(ctx context.Context) (shown []keeper.Host) {
	hosts, err := a.hostsInSettings()
	if err != nil {
		return []keeper.Host{{Name: "list in the settings", Err: err}}
	} else if len(hosts) == 0 {
		return nil
	}
	for _, s := range a.otherServers(ctx, hosts, rpc.Outside) {
		shown = append(shown, keeper.Host{Name: s.Name, Agents: s.Agents, Gates: s.Gates, Err: s.Err})
	}
	return shown
}
