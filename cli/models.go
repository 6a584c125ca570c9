package cli

import (
	"context"
	"fmt"
	"os"
	"os/user"
	"slices"

	"github.com/spf13/cobra"

	"conduit/doctor"
	"conduit/wire"
)

func (a *app) modelsCommands() []*cobra.Command {
	var asJSON bool
	c := command("doctor", "Check agents, hooks, terminal and model providers, with the next step for each fault",
		func(ctx context.Context, _ []string) error { return a.doctor(ctx, asJSON) })
	jsonFlag(c, &asJSON)
	return []*cobra.Command{c}
}

func (a *app) doctor(ctx context.Context, asJSON bool) error {
	patient := doctor.Patient{Root: os.DirFS("/"), Getenv: os.Getenv, User: os.Getenv("USER"), Version: Version(), ConfigFile: a.paths.ConfigFile()}
	if account, err := user.Current(); err == nil {
		patient.User = account.Username
	}
	_, patient.ConfigFault = a.loadConfig()
	if patient.Server, patient.ServerFault = a.connect(ctx, a.hello()); patient.Server != nil {
		defer patient.Server.Close()
	}
	var findings []doctor.Finding
	for finding := range patient.Examine(ctx) {
		if findings = append(findings, finding); asJSON {
			continue
		}
		fmt.Fprintf(a.out, "%-4s  %-9s  %s\n", finding.Status, finding.Check, wire.VisibleLine(finding.Text))
		if finding.Next != "" {
			fmt.Fprintf(a.out, "%17snext: %s\n", "", wire.VisibleLine(finding.Next))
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
