// Package doctor checks what Conduit depends on, and gives the next step for each
// fault. It changes nothing, and sends a model, or on request the notify command, only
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

// Patient is what the checks look at.
type Patient struct {
	// Root is the machine's file system.
	Root          fs.FS
	Getenv        func(string) string
	User, Version string
	// ConfigFile is where the settings are, and ConfigFault what is wrong with them.
	ConfigFile  string
	ConfigFault error
	// Server is nil if it cannot be reached, and ServerFault then says why.
	Server      *rpc.Client
	ServerFault error
	// Alerts is how this terminal calls the person.
	Alerts Alerts
	Hosts  Hosts
}

var checks = []struct {
	name        string
	needsServer bool
	run         func(Patient, context.Context) []Finding
}{
	{"settings", false, Patient.settings},
	{"server", false, Patient.server},
	{"terminal", false, Patient.terminal},
	{"processes", false, Patient.processes},
	{"logout", true, Patient.logout},
	{"agents", true, Patient.agents},
	{"hooks", true, Patient.hooks},
	{"models", true, Patient.models},
	{"hosts", false, Patient.hosts},
	{"alerts", false, Patient.alerts},
	{"notify", true, Patient.notify},
	{"voice", true, Patient.voice},
}

// Examine yields the findings as they are made.
func (p Patient) Examine(ctx context.Context) iter.Seq[Finding] {
	return func(yield func(Finding) bool) {
		for _, check := range checks {
			findings := found(Note, "not checked, as there is no server", "")
			if p.Server != nil || !check.needsServer {
				findings = check.run(p, ctx)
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

func (p Patient) settings(context.Context) []Finding {
	if p.ConfigFault != nil {
		return found(Fail, p.ConfigFault.Error(), "mend that line, or move the file away to use the defaults")
	}
	return found(OK, "no fault in "+p.ConfigFile, "")
}

func (p Patient) server(context.Context) []Finding {
	switch {
	case p.Server == nil && p.ConfigFault != nil:
		return found(Fail, "none runs, and none starts while the settings are faulty", "mend the settings")
	case p.Server == nil:
		return found(Fail, p.ServerFault.Error(), "run `conduit kill-server`, which ends any agents too, and try again")
	case p.Server.Server.Version != p.Version:
		return found(Warn, fmt.Sprintf("it is %s, and this command is %s", p.Server.Server.Version, p.Version), "run `conduit server restart`; agents run on")
	}
	return found(OK, fmt.Sprintf("%s, pid %d", p.Version, p.Server.Server.PID), "")
}
