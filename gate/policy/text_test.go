package policy

import (
	"strings"
	"testing"

	"conduit/gate/screen"
)

func TestWatcherFollowsThePolicy(t *testing.T) {
	m := newMachine(t, holdDeploy+passBuild+ruleText("prod", "deny", "pattern", `^psql -h prod$`)+ruleText("word", "hold", "pattern", "WIPING"))
	for line, want := range map[string]string{
		"Running: make deploy":                       "hold deploy: make deploy",
		"● Bash(/usr/bin/make -j4 deploy)":           "hold deploy: /usr/bin/make -j4 deploy",
		"$ psql -h prod":                             "deny prod: psql -h prod",
		"I ran `psql -h prod` just now":              "deny prod: psql -h prod",
		"now UNWIPING all":                           "hold word: WIPING",
		"Ran `rm -rf build` then `git reset --hard`": "hold git.reset-hard: git reset --hard",
		"$ rm -rf build && rm -rf src":               rmRecursive + ": rm -rf build && rm -rf src",
		"$ rm -rf build":                             "",
		"$ cmake deploy":                             "",
		"$ psql -h production":                       "",
		"make sure that you deploy":                  "",
	} {
		w := screen.NewWatcher(m.at())
		w.Use(m.now())
		w.Scrolled([]byte(line))
		var found []string
		for _, f := range w.Scan(nil, 0) {
			found = append(found, summary(f.Verdict)+": "+f.Command)
		}
		if got := strings.Join(found, "\n"); got != want {
			t.Errorf("%q: got %q, want %q", line, got, want)
		}
	}
}

func TestNewRuleDoesNotReportWhatIsOnScreenAlready(t *testing.T) {
	m := newMachine(t, holdDeploy)
	w := screen.NewWatcher(m.at())
	w.Settle([]string{"$ make deploy", ""}, 1)
	w.Use(m.now())
	if found := w.Settle([]string{"$ make deploy", "ok"}, 1); len(found) != 0 {
		t.Errorf("old text raised %+v", found)
	}
	if found := w.Settle([]string{"$ make deploy", "ok", "$ make deploy"}, 2); len(found) != 1 {
		t.Errorf("new text raised %+v", found)
	}
}

func TestOrdinaryLineCostsNoAllocation(t *testing.T) {
	m := newMachine(t, passBuild)
	w := screen.NewWatcher(m.at())
	line := []byte("ok  	shop/cart	0.012s	coverage: 81% of statements")
	w.Use(m.now())
	if n := testing.AllocsPerRun(100, func() { w.Scrolled(line) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}
