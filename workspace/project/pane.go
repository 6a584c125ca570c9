package project

import (
	"fmt"
	"path/filepath"
	"slices"
)

// Pane is one that `conduit up` starts.
type Pane struct {
	Name string `toml:"name"`
	// Kind defaults to a shell.
	Kind string `toml:"kind"`
	// Command is a line for a shell. It is for the kinds shell and exec alone.
	Command string `toml:"command"`
	// Dir is a path from the root of the main checkout.
	Dir    string   `toml:"dir"`
	Args   []string `toml:"args"`
	Prompt string   `toml:"prompt"`
}

func checkPanes(panes []Pane) error {
	for i, pane := range panes {
		taken := func(name string) bool {
			return slices.ContainsFunc(panes[:i], func(earlier Pane) bool { return earlier.Name == name })
		}
		err := CheckName(pane.Name, taken)
		switch {
		case pane.Name == "":
			return fmt.Errorf("[[pane]] number %d has no name; give it one", i+1)
		case err != nil:
			return fmt.Errorf("[[pane]] number %d: %w", i+1, err)
		case pane.Dir != "" && !filepath.IsLocal(pane.Dir):
			return fmt.Errorf("the dir %q of the pane %s is not inside the project; write it from the root", pane.Dir, pane.Name)
		case pane.Command != "" && len(pane.Args) > 0:
			return fmt.Errorf("the pane %s has both a command and args; put all of it in one", pane.Name)
		}
	}
	return nil
}
