package cli

import (
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/internal/textfmt"
)

func (a *app) supervisorCommand() *cobra.Command {
	switchTo := func(on bool) func(context.Context, []string) error {
		return func(ctx context.Context, _ []string) error {
			status, err := call(ctx, a, api.SwitchSupervisor, on)
			if err != nil {
				return err
			}
			return a.println(describeSupervisor(status))
		}
	}
	var asJSON bool
	status := command("status", "Say whether it is on, and where text goes", func(ctx context.Context, _ []string) error {
		status, err := call(ctx, a, api.ShowSupervisor, rpc.None{})
		switch {
		case err != nil:
			return err
		case asJSON:
			return printJSON(a.out, status)
		}
		return a.println(describeSupervisor(status))
	})
	jsonFlag(status, &asJSON)
	return parent("supervisor", "Have a model read agents' output, and say what needs you",
		status,
		command("on", "Send agents' new output to the model providers that `status` lists", switchTo(true)),
		command("off", "Stop sending it", switchTo(false)),
	)
}

func describeSupervisor(s api.SupervisorStatus) string {
	var lines []string
	switch {
	case s.On && len(s.Destinations) == 0:
		lines = append(lines, "The Supervisor is on, but has no model, so it raises only local signals. See `conduit doctor`.")
	case s.On:
		lines = append(lines, "The Supervisor is on. Agents' output, with secrets redacted, goes to:")
	case len(s.Destinations) == 0:
		lines = append(lines, "The Supervisor is off, and no model is set up for it. See `conduit doctor`.")
	default:
		lines = append(lines, "The Supervisor is off. After `conduit supervisor on`, agents' output would go to:")
	}
	for _, destination := range s.Destinations {
		lines = append(lines, "  "+textfmt.VisibleLine(destination))
	}
	if s.Error != "" {
		lines = append(lines, "Its last reading failed: "+textfmt.VisibleLine(s.Error))
	}
	if s.RetryAt.After(time.Now()) {
		lines = append(lines, "It waits until "+s.RetryAt.Local().Format(time.TimeOnly)+".")
	}
	return strings.Join(lines, "\n")
}
