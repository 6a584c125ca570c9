package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"conduit/cli/remote"
	"conduit/internal/rpc"
	"conduit/store/config"
)

type hostAddOptions struct {
	host    config.Host
	upgrade bool
	dist    string
}

func (a *app) hostAddCommand() *cobra.Command {
	var opts hostAddOptions
	c := command("add HOST", "Install Conduit on a machine if need be, and list it", func(ctx context.Context, args []string) error {
		opts.host.Name = args[0]
		return a.addHost(ctx, opts)
	})
	c.Long = c.Short + ".\nIt goes to " + remote.HomeBinary + " there, and needs no root."
	c.Example = `  conduit host add box --ssh me@box.example.com
  conduit host add pod --via 'kubectl exec -i agents-0 --'
  conduit host add box --upgrade`
	c.Flags().StringVar(&opts.host.SSH, "ssh", "", "reach it at this `destination` of ssh; by default its name")
	c.Flags().StringVar(&opts.host.Via, "via", "", "reach it through this shell `prefix`, such as 'kubectl exec -i POD --'")
	c.Flags().BoolVar(&opts.upgrade, "upgrade", false, "replace its Conduit with this release, and restart its server; agents run on")
	c.Flags().StringVar(&opts.dist, "dist", "", "take the binary from this `directory`, which make dist wrote")
	c.MarkFlagsMutuallyExclusive("ssh", "via")
	return c
}

func (a *app) addHost(ctx context.Context, opts hostAddOptions) error {
	if err := config.CheckHosts([]config.Host{opts.host}); err != nil {
		return usageError{err}
	}
	if err := a.checkMayChangeHosts(ctx); err != nil {
		return err
	}
	host, err := a.entryToAdd(opts.host)
	if err != nil {
		return err
	}
	machine := newMachine(ctx, a.paths, host)
	defer machine.Close()

	version, err := machine.InstalledVersion(ctx)
	missing := errors.Is(err, remote.ErrNotInstalled)
	switch {
	case missing || opts.upgrade:
		if err := install(ctx, machine, opts); err != nil {
			return err
		}
		version = Version()
	case err != nil:
		return err
	case version != Version():
		warn(fmt.Sprintf("%s has Conduit %s, and this is %s; --upgrade installs this one there", host.Name, version, Version()))
	}
	if opts.upgrade {
		restartServerOn(ctx, machine)
	}
	if err := checkRelay(ctx, machine, version); err != nil {
		return err
	}
	if err := config.SaveHost(a.paths, machine.Host); err != nil {
		return err
	}
	return a.println(fmt.Sprintf("%s is listed, and has Conduit %s.", host.Name, version))
}

// entryToAdd returns the listed entry of that name, if there is one. A name is never pointed
// at another machine, since work may exist only on the first.
func (a *app) entryToAdd(given config.Host) (config.Host, error) {
	hosts, err := a.hostsInSettings()
	if err != nil {
		return given, err
	}
	listed, found := hostNamed(hosts, given.Name)
	switch {
	case !found:
		return given, nil
	case cmp.Or(given.SSH, given.Via) != "" && reachedBy(given) != reachedBy(listed):
		return given, fmt.Errorf("%s is listed already, as `%s`; choose another name, or first run `conduit host rm %[1]s`", listed.Name, reachedBy(listed))
	}
	return listed, nil
}

// install copies Conduit to the machine, and points the machine at that copy, since an older
// one may be on its PATH.
func install(ctx context.Context, machine *remote.Machine, opts hostAddOptions) error {
	err := machine.Install(ctx, opts.upgrade, func(p remote.Platform) ([]byte, error) {
		binary, err := binaryFor(p, opts.dist)
		if err == nil {
			fmt.Fprintf(os.Stderr, "Copying Conduit for %s (%d MB) to %s on %s.\n", p, len(binary)>>20, remote.HomeBinary, machine.Host.Name)
		}
		return binary, err
	})
	if err == nil {
		machine.Host.Binary = remote.HomeBinary
	}
	return err
}

// restartServerOn restarts the machine's server, if one runs. checkRelay reports the outcome.
func restartServerOn(ctx context.Context, machine *remote.Machine) {
	client, err := machine.Dial(ctx, rpc.Hello{ReadOnly: true}, false)
	if errors.Is(err, fs.ErrNotExist) {
		return
	} else if err == nil {
		_ = client.Close()
	}
	if _, err := machine.Run(ctx, []string{"server", "restart"}, remote.NoInput); err != nil {
		warn(err.Error())
	}
}

// checkRelay connects as a listed host is connected to: with no password.
func checkRelay(ctx context.Context, machine *remote.Machine, installed string) error {
	unattended := &remote.Machine{Host: machine.Host, Version: machine.Version, Under: machine.Under}
	defer unattended.Close()
	client, err := unattended.Dial(ctx, rpc.Hello{ReadOnly: true}, false)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return fmt.Errorf("a listed host must answer with no password, and %s does not: %w", machine.Host.Name, err)
	}
	defer client.Close()
	if running := client.Server.Version; running != installed {
		warn(fmt.Sprintf("the server on %s is still %s; if `conduit --host %[1]s server restart` does not change that, it was started from another file, and only `kill-server` will", machine.Host.Name, running))
	}
	return nil
}
