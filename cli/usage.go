package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"conduit/internal/api"
)

func (a *app) usageCommand() *cobra.Command {
	return listing(a, "usage", "List tokens, cost, limits and reset times, as the agents report them", table[api.AgentUsage]{
		columns: "AGENT PROJECT KIND INPUT OUTPUT COST LIMITS",
		empty:   "No agents.",
		row: func(u api.AgentUsage) []string {
			return []string{agentCell(u.Agent, u.Removed), u.Project, u.Kind, orUnknown("%d", u.InputTokens), orUnknown("%d", u.OutputTokens), orUnknown("$%.2f", u.CostUSD), limitsText(u)}
		},
	}, all(a, api.ListUsage))
}

func (a *app) autoContinueCommand() *cobra.Command {
	c := command("auto-continue AGENT [on|off]", "Have an agent go on when its usage limit resets", func(ctx context.Context, args []string) error {
		choice := api.AutoContinueChoice{Agent: args[0]}
		if len(args) > 1 {
			choice.Switch = api.Switch(args[1])
			if choice.Switch != api.SwitchOn && choice.Switch != api.SwitchOff {
				return usageError{fmt.Errorf("%q is neither on nor off", args[1])}
			}
		}
		plan, err := call(ctx, a, api.SetAutoContinue, choice)
		if err != nil {
			return err
		}
		return a.println(args[0] + " " + plan.String() + ".")
	})
	c.Long = c.Short + ".\nWith neither word, it says what the agent will do. [limits] in the settings has the default, and how many times."
	return c
}

// agentCell is an agent's name in a listing that includes removed ones.
func agentCell(name string, removed bool) string {
	if removed {
		return name + " (removed)"
	}
	return name
}

func orUnknown[T int64 | float64](format string, value *T) string {
	if value == nil {
		return "unknown"
	}
	return fmt.Sprintf(format, *value)
}

func limitsText(u api.AgentUsage) string {
	if len(u.Limits) == 0 {
		return "unknown"
	}
	var parts []string
	if u.Limited {
		parts = append(parts, "AT ITS LIMIT")
	}
	for _, limit := range u.Limits {
		part := fmt.Sprintf("%s %.0f%%", limit.Window, limit.UsedPercent)
		if !limit.Resets.IsZero() {
			part += limit.Resets.Local().Format(", resets Mon 2 Jan 15:04")
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, "; ")
}
