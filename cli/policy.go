package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"conduit/gate/policy"
	"conduit/gate/rules"
	"conduit/internal/api"
	"conduit/internal/broadcast"
	"conduit/internal/textfmt"
	"conduit/workspace/project"
)

// explanation is what `conduit explain --json` prints.
type explanation struct {
	Verdict rules.Action `json:"verdict"`
	Rule    string       `json:"rule"`
	Reason  string       `json:"reason"`
	Part    string       `json:"part"`
	// Unless says when an agent with a hook would be let through, if ever.
	Unless string `json:"unless"`
}

func (a *app) explainCommand() *cobra.Command {
	var asJSON bool
	c := command("explain COMMAND", "Say what the gate would do with a shell command, without running it", func(ctx context.Context, args []string) error {
		text := args[0]
		if text == "-" {
			input, err := io.ReadAll(io.LimitReader(os.Stdin, rules.MaxSize+1))
			if err != nil {
				return err
			}
			text = string(input)
		}
		local, err := a.localPolicy(ctx)
		if err != nil {
			return err
		}
		for _, problem := range local.problems {
			warn(problem)
		}
		v := local.policy.JudgeCommand(text, local.place)
		if v.Rule == "" {
			v.Reason = "No rule holds it."
		}
		if asJSON {
			return printJSON(a.out, explanation{v.Action, v.Rule, v.Reason, v.Part, v.Unless})
		}
		return a.println(describeVerdict(v))
	})
	c.Long = c.Short + ".\n\nQuote the command as one argument, or give - to read it from standard input. It is\njudged under this project's policy. No server is needed."
	c.Example = `  conduit explain 'make clean && git push --force'`
	jsonFlag(c, &asJSON)
	return c
}

func describeVerdict(v rules.Verdict) string {
	const maxPart = 400
	if v.Rule == "" {
		return fmt.Sprintf("%s\n  %s", v.Action, v.Reason)
	}
	part := v.Part
	if len(part) > maxPart {
		part = strings.ToValidUTF8(part[:maxPart], "") + "…"
	}
	text := fmt.Sprintf("%s, by rule %s\n  %s\n  Matching part: %s", v.Action, textfmt.VisibleLine(v.Rule), textfmt.VisibleLine(v.Reason), textfmt.VisibleLine(part))
	if v.Unless != "" {
		text += "\n  Unless " + v.Unless + ": then it is saved and let through."
	}
	return text
}

// localPolicyInfo is the policy for the current directory, and what of it is not in force.
type localPolicyInfo struct {
	policy   *policy.Policy
	place    rules.Place
	problems []string
}

// localPolicy reads the current project's policy from its files, with no server.
func (a *app) localPolicy(ctx context.Context) (localPolicyInfo, error) {
	var unused broadcast.Signal
	dir, err := os.Getwd()
	if err != nil {
		return localPolicyInfo{}, fmt.Errorf("find the current directory: %w", err)
	}
	projects, err := project.Load(a.paths, &unused)
	if err != nil {
		return localPolicyInfo{}, err
	}
	here, known := projects.At(dir)
	if a.project != "" {
		here, err = projects.Find(a.project)
		if err != nil {
			return localPolicyInfo{}, err
		}
		dir = here.Dir
	} else if root := project.Root(dir); !known {
		here = api.Project{ID: project.IDOf(root), Name: project.NameOf(root), Dir: root}
	}
	policies := policy.New(a.paths, &unused)
	inForce := policies.For(here)
	problems := slices.Concat(inForce.Problems(), policies.IgnoredFiles(here, dir), policy.NotCheckedOut(ctx, here))
	return localPolicyInfo{policy: inForce, place: policies.Place(here, dir), problems: problems}, nil
}

func (a *app) policyCommand() *cobra.Command {
	return parent("policy", "Check the policy; list, add and revoke allowed commands",
		command("check", "Say whether all of the policy is in force, or what is not", a.checkPolicy),
		listing(a, "ls", "List the exact commands that are allowed in this project", table[api.Allowance]{
			columns: "ID SINCE BY COMMAND",
			empty:   "No command is allowed in this project beyond the rules.",
			row: func(allowed api.Allowance) []string {
				return []string{allowed.ID, clock(allowed.Time), allowed.By, allowed.Command}
			},
		}, all(a, api.ListAllowances)),
		command("allow COMMAND", "Let this exact command pass in this project from now on", func(ctx context.Context, args []string) error {
			return do(ctx, a, api.Allow, args[0])
		}),
		command("revoke ID", "Have an allowed command held again", func(ctx context.Context, args []string) error {
			return do(ctx, a, api.RevokeAllowance, args[0])
		}),
	)
}

func (a *app) checkPolicy(ctx context.Context, _ []string) error {
	local, err := a.localPolicy(ctx)
	if err != nil {
		return err
	}
	if len(local.problems) > 0 {
		return errors.New(strings.Join(local.problems, "\n"))
	}
	return a.println("All of the policy is in force.")
}
