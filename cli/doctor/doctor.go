// Package doctor checks what Conduit depends on, and gives the next step for each
// error. It changes nothing, and sends a model, or on request the notify command, only
// a few fixed words. A new check is a function and a row of the table.
package doctor

import (
	"context"
	"fmt"
	"io/fs"
	"iter"

	"conduit/internal/rpc"
)

// Status is how a finding bears on the person.
type Status string

// The statuses. Only Fail makes `conduit doctor` exit 1.
const (
	OK   Status = "ok"
	Note Status = "note"
	Warn Status = "warn"
	Fail Status = "fail"
)

// Finding is one thing that a check has found. Its text may come from a provider.
type Finding struct {
	Check  string `json:"check"`
	Status Status `json:"status"`
	Text   string `json:"text"`
	Next   string `json:"next,omitempty"`
}

// Environment is what the checks look at.
type Environment struct {
	// Root is the machine's file system.
	Root          fs.FS
	Getenv        func(string) string
	User, Version string
	// ConfigFile is where the settings are, and ConfigErr what is wrong with them.
	ConfigFile string
	ConfigErr  error
	// Server is nil if it cannot be reached, and ServerErr then says why.
	Server    *rpc.Client
	ServerErr error
	// Alerts is how this terminal calls the person.
	Alerts Alerts
	Hosts  Hosts
}

var checks = []struct {
	name        string
	needsServer bool
	run         func(Environment, context.Context) []Finding
}{
	{"settings", false, Environment.settings},
	{"server", false, Environment.server},
	{"terminal", false, Environment.terminal},
	{"processes", false, Environment.processes},
	{"logout", true, Environment.logout},
	{"agents", true, Environment.agents},
	{"hooks", true, Environment.hooks},
	{"models", true, Environment.models},
	{"hosts", false, Environment.hosts},
	{"alerts", false, Environment.alerts},
	{"notify", true, Environment.notify},
	{"voice", true, Environment.voice},
}

// Check yields the findings as they are made.
func (e Environment) Check(ctx context.Context) iter.Seq[Finding] {
	return func(yield func(Finding) bool) {
		for _, check := range checks {
			findings := found(Note, "not checked, as there is no server", "")
			if e.Server != nil || !check.needsServer {
				findings = check.run(e, ctx)
			}
			for _, finding := range findings {
				finding.Check = check.name
				if !yield(finding) {
					return
				}
			}
		}
	}
}

func found(status Status, text, next string) []Finding {
	return []Finding{{Status: status, Text: text, Next: next}}
}

func unchecked(err error) []Finding {
	return found(Warn, "not checked: "+err.Error(), "run `conduit doctor` again, outside any agent, once that is mended")
}

func (e Environment) settings(context.Context) []Finding {
	if e.ConfigErr != nil {
		return found(Fail, e.ConfigErr.Error(), "mend that line, or move the file away to use the defaults")
	}
	return found(OK, "no fault in "+e.ConfigFile, "")
}

func (e Environment) server(context.Context) []Finding {
	switch {
	case e.Server == nil && e.ConfigErr != nil:
		return found(Fail, "none runs, and none starts while the settings are faulty", "mend the settings")
	case e.Server == nil:
		return found(Fail, e.ServerErr.Error(), "run `conduit kill-server`, which ends any agents too, and try again")
	case e.Server.Server.Version != e.Version:
		return found(Warn, fmt.Sprintf("it is %s, and this command is %s", e.Server.Server.Version, e.Version), "run `conduit server restart`; agents run on")
	}
	return found(OK, fmt.Sprintf("%s, pid %d", e.Version, e.Server.Server.PID), "")
}
