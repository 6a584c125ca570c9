package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"conduit/internal/api"
	"conduit/internal/textfmt"
	"conduit/workspace/project"
)

func (a *app) trustCommand() *cobra.Command {
	var yes, revoke bool
	c := command("trust", "Show the project's own settings, and let them count", func(ctx context.Context, _ []string) error {
		if revoke {
			return do(ctx, a, api.TrustProject, api.Trust{})
		}
		files, err := call(ctx, a, api.ListProjectFiles, api.Site{})
		if err != nil {
			return err
		}
		if len(files) == 0 {
			return fmt.Errorf("there is nothing to trust: the project has neither %s nor %s", project.SettingsFile, project.PolicyFile)
		}
		for _, file := range files {
			a.showProjectFile(file)
		}
		if !slices.ContainsFunc(files, func(f api.ProjectFile) bool { return !f.Trusted }) {
			return nil
		}
		if !yes {
			if err := a.askToTrust(); err != nil {
				return err
			}
		}
		if err := do(ctx, a, api.TrustProject, api.Trust{Files: files}); err != nil {
			return err
		}
		return a.println("Trusted, until edited.")
	})
	c.Long = `Show ` + project.SettingsFile + ` and ` + project.PolicyFile + `, and ask whether to trust them.

The first can run a command as you, and the second can let commands past the gate.
Trust is for this exact content: an edited file has to be trusted again.`
	c.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	c.Flags().BoolVar(&revoke, "revoke", false, "trust neither file any longer")
	c.MarkFlagsMutuallyExclusive("yes", "revoke")
	return c
}

func (a *app) showProjectFile(file api.ProjectFile) {
	state := "not trusted"
	if file.Trusted {
		state = "trusted"
	}
	fmt.Fprintf(a.out, "%s (%s)\n", file.Name, state)
	for line := range strings.Lines(file.Text) {
		fmt.Fprintln(a.out, "  │", textfmt.VisibleCode(strings.TrimRight(line, "\r\n"), "\t"))
	}
}

func (a *app) askToTrust() error {
	if !stdinIsTerminal() {
		return errors.New("there is no terminal to ask on, so nothing was trusted; to trust what is shown, add --yes")
	}
	fmt.Fprint(a.out, "These can run commands as you and loosen the gate. Trust them? [y/N] ")
	if !readYes() {
		return errors.New("nothing was trusted")
	}
	return nil
}
