package cli

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"conduit/agent/launch"
	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/store/config"
)

// choice is a word that a shell may offer, and what it is.
type choice struct{ name, about string }

// quickCallTimeout is the longest that a Tab may take.
const quickCallTimeout = time.Second

// quickCall calls this machine's server, if one runs and answers at once. It starts none,
// dials no other machine, and returns the zero value on any error.
func quickCall[P, R any](ctx context.Context, a *app, method rpc.Method[P, R], params P) (result R) {
	if a.target != (target{}) {
		return result
	}
	ctx, cancel := context.WithTimeout(ctx, quickCallTimeout)
	defer cancel()
	hello := a.hello()
	hello.Env = nil
	hello.ReadOnly = true
	if client, err := dialSocket(ctx, a.paths.Socket(), hello); err == nil {
		defer client.Close()
		result, _ = method.Call(ctx, client, params)
	}
	return result
}

func serverChoices[T any](ctx context.Context, a *app, list rpc.Method[rpc.None, []T], describe func(T) choice) []choice {
	return describeAll(quickCall(ctx, a, list, rpc.None{}), describe)
}

func fixedChoices[S ~string](names []S) []choice {
	return describeAll(names, func(name S) choice { return choice{name: string(name)} })
}

func describeAll[T any](items []T, describe func(T) choice) []choice {
	choices := make([]choice, len(items))
	for i, item := range items {
		choices[i] = describe(item)
	}
	return choices
}

// agentChoices offers project/name where the name is shared, or the project is being typed.
func (a *app) agentChoices(ctx context.Context, typed string) []choice {
	agents := quickCall(ctx, a, api.ListAgents, rpc.None{})
	named := map[string]int{}
	for _, each := range agents {
		named[each.Name]++
	}
	return describeAll(agents, func(each api.Agent) choice {
		name := each.Name
		if !strings.HasPrefix(name, typed) || named[name] > 1 && typed == "" {
			name = each.Project + "/" + name
		}
		return choice{name, each.Kind + ", " + stateText(each)}
	})
}

func (a *app) turnChoices(ctx context.Context, agent string) []choice {
	return describeAll(quickCall(ctx, a, api.ListTurns, agent), func(t api.Turn) choice { return choice{strconv.Itoa(t.Number), excerpt(t.Prompt)} })
}

// turnFileChoices offers the files of the turn with that number, or else of the latest that is not rewound.
func (a *app) turnFileChoices(ctx context.Context, agent, number string) []choice {
	for _, turn := range slices.Backward(quickCall(ctx, a, api.ListTurns, agent)) {
		if number == strconv.Itoa(turn.Number) || number == "" && !turn.Rewound {
			return describeAll(turn.Files, func(f api.TurnFile) choice { return choice{f.Path, string(f.Change)} })
		}
	}
	return nil
}

// kindChoices needs no server, since `new` is often the first command.
func (a *app) kindChoices() []choice {
	launcher := launch.Launcher{Paths: a.paths, Settings: config.NewLoader(a.paths), ExtraEnv: func(string) []string { return nil }}
	kinds, _ := launcher.Kinds(nil) // the command itself reports bad settings
	return describeAll(kinds, func(k api.Kind) choice { return choice{k.Name, k.Title} })
}

func (a *app) hostChoices() (choices []choice) {
	settings, _ := config.NewLoader(a.paths).Load() // as for the kinds
	for _, host := range settings.Hosts {
		choices = append(choices, choice{host.Name, cmp.Or(host.Via, host.SSH)})
	}
	return choices
}

func (a *app) documentChoices(ctx context.Context, place api.Place) []choice {
	listing := quickCall(ctx, a, api.ListDocuments, api.DocumentScope{Place: place})
	return describeAll(listing.Documents, func(d api.DocumentInfo) choice { return choice{name: d.Name} })
}
