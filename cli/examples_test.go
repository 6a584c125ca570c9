package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"conduit/e2e/manual"
)

// callsOfConduit returns the arguments of each call of conduit in a shell script.
func callsOfConduit(script string) (calls [][]string, _ error) {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return nil, err
	}
	for node := range syntax.Preorder(file) {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 && call.Args[0].Lit() == "conduit" {
			args, err := expand.Fields(nil, call.Args[1:]...)
			if err != nil {
				return nil, err
			}
			calls = append(calls, args)
		}
	}
	return calls, nil
}

// parseOnly checks a command line as Main would, and runs nothing. One that is not
// whole only has to name a command and its flags.
func parseOnly(args []string, whole bool) error {
	root := new(app).root()
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	c, rest, err := root.Find(args)
	if err != nil {
		return err
	}
	c.InitDefaultHelpFlag()
	if err := c.ParseFlags(rest); err != nil {
		return err
	}
	if !c.DisableFlagParsing {
		rest = c.Flags().Args()
	}
	if c.HasSubCommands() {
		err = cobra.NoArgs(c, rest)
	}
	if err != nil || !whole {
		return err
	}
	return errors.Join(c.ValidateArgs(rest), c.ValidateRequiredFlags(), c.ValidateFlagGroups())
}

func TestManualExamplesParse(t *testing.T) {
	checked := 0
	check := func(page manual.Page, script string, whole bool) {
		calls, err := callsOfConduit(script)
		for _, args := range calls {
			checked++
			if problem := parseOnly(args, whole); problem != nil && !slices.Contains(args, "COMMAND") {
				err = cmp.Or(err, fmt.Errorf("conduit %s: %w", strings.Join(args, " "), problem))
			}
		}
		if err != nil {
			t.Errorf("%s: %v", page.Path, err)
		}
	}
	for _, page := range manual.Pages(t) {
		for _, script := range page.Blocks("sh") {
			check(page, script, true)
		}
		for _, session := range page.Blocks("console") {
			typed, _, _ := strings.Cut(strings.TrimPrefix(session, "$ "), "\n")
			check(page, typed, true)
		}
		for _, mention := range page.Spans() {
			if strings.HasPrefix(mention, "conduit ") {
				check(page, mention, false)
			}
		}
	}
	if checked == 0 {
		t.Error("the manual has no example")
	}
	for _, wrong := range []string{"lss", "wiki lss", "ls --jsn", "approve", "wait alice", "board compile"} {
		if parseOnly(strings.Fields(wrong), true) == nil {
			t.Errorf("conduit %s would pass for an example", wrong)
		}
	}
}
