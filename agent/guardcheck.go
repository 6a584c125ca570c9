package agent

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"conduit/gate"
	"conduit/gate/rules"
	"conduit/internal/api"
)

// GuardCheck is Agent.Guard for a command under the project's check, which runs what the
// agent has written. Nobody has asked for that command, so what a gate would hold is refused.
// A check may delete folders inside the checkout that it runs in.
func (f *Fleet) GuardCheck(ctx context.Context, a *Agent, checkout string, command api.GuardedCommand) (refusal string) {
	call := Call{Agent: a.Workplace(), Request: command.Request, Policy: a.policy.Refresh()}
	call.Place, call.Env = a.Surroundings()
	call.Place.Dir = checkout
	call.Place.DirIsExact = true
	call.ToolCall = gate.ToolCall{Command: commandLine(command, call.Env), Dir: string(command.Dir)}
	v := call.Policy.Judge(call.ToolCall, call.Place)
	switch {
	case v.Action == rules.Pass:
		return ""
	case v.Action == rules.Deny:
		return fmt.Sprintf("The policy forbids `%s` (rule %s).", call.Command, v.Rule)
	case f.deps.ToolCalls.IsThrowaway(ctx, call, v), v.Unless != "" && v.Rule == "filesystem.rm-recursive" && removesInside(command, checkout):
		return ""
	}
	return fmt.Sprintf("A check may not run `%s` (rule %s). %s To let it, see `conduit policy allow`.", call.Command, v.Rule, v.Reason)
}

// removesInside reports whether a command is an rm of nothing but a checkout's files.
func removesInside(command api.GuardedCommand, checkout string) bool {
	isOutside := func(arg []byte) bool {
		path := string(arg)
		if strings.HasPrefix(path, "-") && !strings.Contains(path, "/") {
			return false
		}
		if !filepath.IsAbs(path) {
			path = string(command.Dir) + "/" + path // not cleaned, since .. may follow a link
		}
		actual, err := filepath.EvalSymlinks(path)
		if err != nil {
			return false // there is nothing to remove
		}
		inside, err := filepath.Rel(checkout, actual)
		return err != nil || !filepath.IsLocal(inside) || inside == "." || slices.Contains(strings.Split(inside, "/"), ".git")
	}
	return string(command.Args[0]) == "rm" && !slices.ContainsFunc(command.Args[1:], isOutside)
}
