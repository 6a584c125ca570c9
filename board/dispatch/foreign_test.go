package dispatch

import (
	"strings"
	"testing"
)

func TestForeignDispatcherIsKnownByItsCommandLine(t *testing.T) {
	for line, want := range map[string]string{
		"node /lib/bin/cli.js dispatch":                                  "/shop/.conductor",
		"node /bin/conductor-board dispatch --cap 2 -p a/status.json":    "/shop/a",
		"node /bin/conductor-board dispatch -c a/workflow.json":          "/shop/a",
		"/bin/node cli.js run-card 2 --path /b/.conductor/c/status.json": "/b/.conductor/c",
		"node cli.js run Notes/SKILL.md":                                 "/shop/.conductor/notes",
		"node cli.js run Notes/SKILL.md --name other":                    "/shop/.conductor/other",
		"node cli.js update 0 dispatch":                                  "",
		"node server.js run":                                             "",
		"conductor-board cli.js dispatch":                                "",
	} {
		if got := dispatchedDir(strings.Fields(line), func() string { return "/shop" }); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}
