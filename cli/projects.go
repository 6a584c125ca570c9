package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"conduit/wire"
)

func (a *app) projectCommand() *cobra.Command {
	var name string
	add := command("add [DIR]", "Add the project that holds a directory, and print its name", func(ctx context.Context, args []string) error {
		project, err := call(ctx, a, wire.AddProject, wire.NewProject{Dir: cmp.Or(args...), Name: name})
		if err != nil {
			return err
		}
		return a.println(project.Name)
	})
	add.Flags().StringVar(&name, "name", "", "call it this `name`")

	return parent("project", "Add, list, rename, trust and forget projects",
		add,
		listing(a, "ls", "List projects", table[wire.Project]{
			columns: "NAME DIRECTORY",
			empty:   "No projects. Run `conduit` in a repository, or `conduit project add DIR`.",
			row:     func(p wire.Project) []string { return []string{p.Name, p.Dir} },
		}, all(a, wire.ListProjects)),
		command("rename PROJECT NAME", "Give a project another name", func(ctx context.Context, args []string) error {
			return do(ctx, a, wire.RenameProject, wire.Rename{Target: args[0], Name: args[1]})
		}),
		a.trustCommand(),
		command("rm PROJECT", "Forget a project and its exited agents; the repository is not touched", func(ctx context.Context, args []string) error {
			return a.sayingWhatIsKept(ctx, func() error { return do(ctx, a, wire.RemoveProject, args[0]) })
		}),
	)
}
