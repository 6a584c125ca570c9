package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"conduit/cli/remote"
	"conduit/internal/rpc"
	"conduit/internal/textfmt"
	"conduit/store/config"
)

func (a *app) hostCommand() *cobra.Command {
	return parent("host", "Add, list and remove other machines", a.hostAddCommand(), a.hostLsCommand(), a.hostRmCommand())
}

// hostRow is a line of `host ls`.
type hostRow struct {
	Name      string `json:"name"`
	ReachedBy string `json:"reached_by"`
	// State is "running", "no server" or "unreachable".
	State string `json:"state"`
	// Version is the running server's.
	Version string `json:"version"`
	Agents  int    `json:"agents"`
	Gates   int    `json:"gates"`
	Error   string `json:"error"`
}

func (a *app) hostLsCommand() *cobra.Command {
	return listing(a, "ls", "List the hosts, and say whether each answers", table[hostRow]{
		columns: "NAME THROUGH VERSION STATE",
		empty:   "No hosts. Add one with `conduit host add NAME`.",
		row: func(h hostRow) []string {
			state := cmp.Or(h.Error, h.State)
			if h.Version != "" {
				state = textfmt.Count(h.Agents, "agent") + ", " + textfmt.Count(h.Gates, "open gate")
			}
			return []string{h.Name, h.ReachedBy, h.Version, state}
		},
	}, a.hostRows)
}

func (a *app) hostRows(ctx context.Context, _ []string) (rows []hostRow, err error) {
	hosts, err := a.hostsInSettings()
	if err != nil {
		return nil, err
	}
	for i, s := range remote.AskAll(ctx, hosts, Version(), remote.CallerScope(ctx, a.paths.Socket())) {
		row := hostRow{Name: s.Name, ReachedBy: reachedBy(hosts[i]), State: "running", Version: s.Server.Version, Agents: len(s.Agents), Gates: len(s.Gates)}
		if s.Err != nil {
			row.State = "unreachable"
			row.Error = s.Err.Error()
		} else if s.Server.PID == 0 {
			row.State = "no server"
		}
		rows = append(rows, row)
	}
	return rows, nil
}

func (a *app) hostRmCommand() *cobra.Command {
	var force bool
	c := command("rm HOST", "Stop listing a host; nothing on it is touched", func(ctx context.Context, args []string) error {
		return a.removeHost(ctx, args[0], force)
	})
	c.Flags().BoolVarP(&force, "force", "f", false, "even if work exists only there, or it cannot be asked")
	return c
}

func (a *app) removeHost(ctx context.Context, name string, force bool) error {
	if err := a.checkMayChangeHosts(ctx); err != nil {
		return err
	}
	host, err := a.listedHost(name)
	if err == nil && !force {
		err = a.checkNothingStranded(ctx, host)
	}
	if err != nil {
		return err
	}
	if err := config.RemoveHost(a.paths, host.Name); err != nil {
		return err
	}
	return a.println(host.Name + " is no longer listed. Nothing on it was stopped or deleted.")
}

func (a *app) checkNothingStranded(ctx context.Context, host config.Host) error {
	work, err := a.strandedWork(ctx, host)
	if err != nil {
		return fmt.Errorf("cannot tell whether work exists only on %s, so it stays listed unless you add --force: %w", host.Name, err)
	}
	if len(work) > 0 {
		return fmt.Errorf("work exists only on %s (%s); bring it home with `conduit merge %[1]s:AGENT`, or add --force", host.Name, strings.Join(work, "; "))
	}
	return nil
}

func (a *app) listedHost(name string) (config.Host, error) {
	hosts, err := a.hostsInSettings()
	host, found := hostNamed(hosts, name)
	if err == nil && !found {
		err = fmt.Errorf("no host is named %q; `conduit host ls` lists them, and `conduit host add` adds one", name)
	}
	return host, err
}

func (a *app) checkMayChangeHosts(ctx context.Context) error {
	switch {
	case remote.CallerScope(ctx, a.paths.Socket()) == rpc.UnderAgent:
		return errors.New("an agent may not add or remove hosts; ask the person")
	case remote.Hello().Relayed:
		return errors.New("hosts cannot be added or removed from another machine")
	}
	return nil
}

// hostsInSettings returns none to a relayed command: a key to this machine is no key to
// those that it lists.
func (a *app) hostsInSettings() ([]config.Host, error) {
	if remote.Hello().Relayed {
		return nil, nil
	}
	settings, err := config.NewLoader(a.paths).Load()
	if err != nil {
		return nil, err
	}
	if err := config.CheckHosts(settings.Hosts); err != nil {
		return nil, fmt.Errorf("%s: %w", a.paths.ConfigFile(), err)
	}
	return settings.Hosts, nil
}

func hostNamed(hosts []config.Host, name string) (config.Host, bool) {
	i := slices.IndexFunc(hosts, func(h config.Host) bool { return h.Name == name })
	if i < 0 {
		return config.Host{}, false
	}
	return hosts[i], true
}

func reachedBy(h config.Host) string { return cmp.Or(h.Via, "ssh "+cmp.Or(h.SSH, h.Name)) }
