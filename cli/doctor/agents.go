package doctor

import (
	"context"
	"fmt"
	"strings"

	"conduit/internal/api"
	"conduit/internal/rpc"
)

func (e Environment) agents(ctx context.Context) (findings []Finding) {
	kinds, err := api.ListKinds.Call(ctx, e.Server, rpc.None{})
	if err != nil {
		return unchecked(err)
	}
	var ready []string
	for _, kind := range kinds {
		switch {
		case !kind.Installed:
			findings = append(findings, found(Note, kind.Name+" is not installed", kind.Install)...)
		case len(kind.Missing) > 0:
			findings = append(findings, found(Note, kind.Name+" needs "+strings.Join(kind.Missing, ", "), "export it, or set it for this kind in Settings")...)
		default:
			ready = append(ready, strings.TrimSpace(kind.Name+" "+kind.Version))
		}
		if kind.Warning != "" {
			findings = append(findings, found(Warn, kind.Name+": "+kind.Warning, kind.Install)...)
		}
	}
	return append(found(OK, "ready: "+strings.Join(ready, ", "), ""), findings...)
}

// hooks goes by the agents that run, since only they can show that a hook has loaded.
func (e Environment) hooks(ctx context.Context) (findings []Finding) {
	agents, err := api.ListAgents.Call(ctx, e.Server, rpc.None{})
	if err != nil {
		return unchecked(err)
	}
	for _, a := range agents {
		name := a.Project + "/" + a.Name
		switch {
		case a.State == api.Exited || a.Guard == api.GuardNone:
		case a.Warning != "":
			findings = append(findings, found(Warn, name+": "+a.Warning, "look at it with `conduit attach "+name+"`; `conduit restart "+name+"` loads its hook afresh")...)
		case a.Guard == api.GuardHook:
			findings = append(findings, found(OK, name+": its hook is loaded", "")...)
		case a.CommandGuard:
			findings = append(findings, found(Note, fmt.Sprintf("%s (%s) has no hook loaded, so only the programs that it finds on its PATH are held before they run", name, a.Kind), "")...)
		default:
			findings = append(findings, found(Note, fmt.Sprintf("%s (%s) has no hook loaded, so a command may run before its gate opens", name, a.Kind), "")...)
		}
	}
	if findings == nil {
		return found(Note, "no agent runs; a hook is added at each launch, and checked then", "")
	}
	return findings
}
