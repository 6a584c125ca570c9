package doctor

import (
	"context"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/store/config"
)

// Alerts is how the terminal that runs the doctor calls the person.
type Alerts struct {
	// Settings has in Desktop the sequence that this terminal is sent.
	Settings config.Notify
	// Test, if set, sends a test through the terminal, and asks for one through the
	// notify command.
	Test func(context.Context) error
}

func (e Environment) alerts(ctx context.Context) []Finding {
	settings := e.Alerts.Settings
	word := map[bool]string{true: "on", false: "off"}
	findings := found(OK, fmt.Sprintf("bell %s, title %s, desktop notices %s", word[settings.Bell], word[settings.Title], settings.Desktop.Name), "")
	findings = append(findings, e.throughTmux(ctx)...)
	if e.Alerts.Test == nil {
		return findings
	}
	if err := e.Alerts.Test(ctx); err != nil {
		return append(findings, found(Warn, "no test was sent to the terminal: "+err.Error(), "run this in the terminal that you attach from, without --host or --via")...)
	}
	return append(findings, found(Note, "sent a test to this terminal, which may show none while it has the focus",
		"if none shows, let the terminal send notifications, or try another `desktop` under [notify]")...)
}

func (e Environment) throughTmux(ctx context.Context) (findings []Finding) {
	if e.Getenv("TMUX") == "" {
		if strings.HasPrefix(e.Getenv("TERM"), "tmux") {
			return found(Note, "behind a tmux on another machine, which decides whether desktop notices pass",
				"there, `set -g allow-passthrough all` (`on` before tmux 3.4, for the shown window only)")
		}
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	for _, option := range []struct{ name, loss string }{
		{"allow-passthrough", "desktop notices are written straight to tmux's terminal, and can land amid its drawing"},
		{"focus-events", "only your keys show whether you are looking"},
		{"set-titles", "the count of what waits stays in the pane's title"},
	} {
		value, err := exec.CommandContext(ctx, "tmux", "display-message", "-p", "#{"+option.name+"}").Output()
		if err != nil {
			return unchecked(fmt.Errorf("ask tmux for its options: %w", err))
		}
		if set := strings.TrimSpace(string(value)); set == "0" || set == "off" {
			findings = append(findings, found(Note, "tmux has "+option.name+" off, so "+option.loss, "`set -g "+option.name+" on` in tmux")...)
		}
	}
	return findings
}

func (e Environment) notify(ctx context.Context) []Finding {
	const mend = "mend `command` under [notify], and run `conduit doctor --notify`"
	status, err := api.ShowNotifier.Call(ctx, e.Server, rpc.None{})
	switch {
	case err != nil:
		return unchecked(err)
	case !status.HasCommand:
		return found(Note, "no notify command is set, so nothing calls you away from the terminal",
			`set one under [notify] in the server's config.toml, such as command = "ntfy publish TOPIC"`)
	case e.Alerts.Test != nil:
		if _, err := api.TestNotifier.Call(ctx, e.Server, rpc.None{}); err != nil {
			return found(Fail, "the test of the notify command failed: "+err.Error(), mend)
		}
		return found(OK, "the notify command took a test", "")
	case status.Error != "":
		return found(Warn, fmt.Sprintf("the notify command failed at %s: %s", status.Ran.Local().Format(time.DateTime), status.Error), mend)
	}
	return found(OK, fmt.Sprintf("the notify command runs after %s with no key; `conduit doctor --notify` sends a test", status.After), "")
}
