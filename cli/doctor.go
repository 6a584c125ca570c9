package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/user"
	"slices"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"conduit/cli/doctor"
	"conduit/cli/remote"
	"conduit/internal/rpc"
	"conduit/internal/textfmt"
	"conduit/store/config"
	"conduit/tui/console"
)

func (a *app) doctorCommand() *cobra.Command {
	var asJSON, test bool
	c := command("doctor", "Check agents, hooks, terminal and model providers, with the next step for each fault",
		func(ctx context.Context, _ []string) error { return a.doctor(ctx, asJSON, test) })
	c.Flags().BoolVar(&test, "notify", false, "also send a test through this terminal and the notify command")
	jsonFlag(c, &asJSON)
	return c
}

func (a *app) doctor(ctx context.Context, asJSON, test bool) error {
	env := doctor.Environment{Root: os.DirFS("/"), Getenv: os.Getenv, User: os.Getenv("USER"), Version: Version(), ConfigFile: a.paths.ConfigFile()}
	if account, err := user.Current(); err == nil {
		env.User = account.Username
	}
	settings, problem := a.loadConfig()
	env.ConfigErr = problem
	env.Alerts = alerts(ctx, settings.Notify, test)
	env.Hosts = doctor.Hosts{Listed: settings.Hosts, Greet: a.greetHost}
	env.Server, env.ServerErr = a.connect(ctx, a.hello())
	if env.Server != nil {
		defer env.Server.Close()
	}
	var findings []doctor.Finding
	for finding := range env.Check(ctx) {
		findings = append(findings, finding)
		if asJSON {
			continue
		}
		fmt.Fprintf(a.out, "%-4s  %-9s  %s\n", finding.Status, finding.Check, textfmt.VisibleLine(finding.Text))
		if finding.Next != "" {
			fmt.Fprintf(a.out, "%17snext: %s\n", "", textfmt.VisibleLine(finding.Next))
		}
	}
	if asJSON {
		if err := printJSON(a.out, findings); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(findings, func(f doctor.Finding) bool { return f.Status == doctor.Fail }) {
		return exitStatus(1)
	}
	return nil
}

// greetHost reaches a host as attaching does, but starts nothing there.
func (a *app) greetHost(ctx context.Context, host config.Host) (rpc.Welcome, error) {
	machine := &remote.Machine{Host: host, Version: Version(), Under: remote.CallerScope(ctx, a.paths.Socket())}
	defer machine.Close()
	client, err := machine.Dial(ctx, rpc.Hello{ReadOnly: true}, false)
	if err != nil {
		return rpc.Welcome{}, err
	}
	defer client.Close()
	return client.Server, nil
}

// alerts reaches the terminal by stderr, which leaves stdout to the findings.
func alerts(ctx context.Context, settings config.Notify, test bool) doctor.Alerts {
	terminal := console.New(os.Stdin, os.Stderr, false)
	desktop := terminal.Desktop(settings.Desktop)
	described := doctor.Alerts{Settings: settings}
	described.Settings.Desktop = desktop.Sequence(ctx)
	if test {
		described.Test = func(ctx context.Context) error {
			if !term.IsTerminal(int(os.Stderr.Fd())) {
				return errors.New("there is none")
			}
			if settings.Bell {
				terminal.Ring()
			}
			return desktop.Show(ctx, "this is a test, and nothing waits")
		}
	}
	return described
}
