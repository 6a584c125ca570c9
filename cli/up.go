package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/workspace/project"
)

func (a *app) upCommand() *cobra.Command {
	c := command("up", "Start the project's panes that are not running", func(ctx context.Context, _ []string) error {
		if _, err := a.loadConfig(); err != nil {
			return err
		}
		panes, err := callToStart(ctx, a, api.StartPanes, rpc.None{})
		for _, pane := range panes {
			switch {
			case pane.Error != "":
				err = errors.Join(err, fmt.Errorf("%s did not start: %s", pane.Name, pane.Error))
			case pane.Started:
				err = errors.Join(err, a.println("started "+pane.Name))
			default:
				err = errors.Join(err, a.println(pane.Name+" is running already"))
			}
		}
		return err
	})
	c.Long = c.Short + ".\nThey are the [[pane]] entries of " + project.SettingsFile + `, which counts once trusted.
If one cannot start the others still do, and the exit status is 1.`
	return c
}
