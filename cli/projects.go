package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"conduit/internal/api"
)

func (a *app) projectCommand() *cobra.Command {
	var name string
	add := command("add [DIR]", "Add the project that holds a directory, and print its name", func(ctx context.Context, args []string) error {
		project, err := call(ctx, a, api.AddProject, api.NewProject{Dir: cmp.Or(args...), Name: name})
		if err != nil {
			return err
		}
		return a.println(project.Name)
	})
	add.Flags().StringVar(&name, "name", "", "call it this `name`")

	return parent("project", "Add, list, rename, trust and forget projects",
		add,
		listing(a, "ls", "List projects", table[api.Project]{
			columns: "NAME DIRECTORY",
			empty:   "No projects. Run `conduit` in a repository, or `conduit project add DIR`.",
			row:     func(p api.Project) []string { return []string{p.Name, p.Dir} },
		}, all(a, api.ListProjects)),
		command("rename PROJECT NAME", "Give a project another name", func(ctx context.Context, args []string) error {
			return do(ctx, a, api.RenameProject, api.Rename{Target: args[0], Name: args[1]})
		}),
		a.trustCommand(),
		command("rm PROJECT", "Forget a project and its exited agents; the repository is not touched", func(ctx context.Context, args []string) error {
			return a.reportKeptWorktrees(ctx, func() error { return do(ctx, a, api.RemoveProject, args[0]) })
		}),
	)
}
