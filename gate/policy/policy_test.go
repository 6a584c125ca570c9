package policy

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"conduit/gate"
	"conduit/gate/rules"
	"conduit/internal/api"
	"conduit/internal/broadcast"
	"conduit/store"
	"conduit/workspace/project"
)

// machine is one person's files, with one project.
type machine struct {
	*Set
	tb   testing.TB
	shop api.Project
}

func newMachine(tb testing.TB, config string) *machine {
	tb.Helper()
	dir := project.Root(tb.TempDir())
	m := &machine{New(store.Under(tb.TempDir()), new(broadcast.Signal)), tb, api.Project{ID: project.IDOf(dir), Name: "shop", Dir: dir}}
	m.writeConfig(config)
	return m
}

func (m *machine) check(err error) {
	m.tb.Helper()
	if err != nil {
		m.tb.Fatal(err)
	}
}

// The files are written in place, as some editors do.
func (m *machine) writeConfig(text string) {
	m.check(os.WriteFile(m.paths.ConfigFile(), []byte(text), 0o600))
}

func (m *machine) writeProject(text string) {
	m.check(os.MkdirAll(filepath.Join(m.shop.Dir, ".conduit"), 0o700))
	m.check(os.WriteFile(filepath.Join(m.shop.Dir, project.PolicyFile), []byte(text), 0o600))
}

func (m *machine) trust() {
	files, err := project.TrustIn(m.paths).Files(m.shop)
	m.check(err)
	m.check(project.TrustIn(m.paths).Set(m.shop, files))
}

func (m *machine) now() *Policy    { return m.For(m.shop) }
func (m *machine) at() rules.Place { return m.Place(m.shop, m.shop.Dir) }

func summary(v rules.Verdict) string { return strings.TrimSpace(string(v.Action) + " " + v.Rule) }

// judges takes commands, each with the action and the rule that it should get.
func (m *machine) judges(wants map[string]string) {
	m.tb.Helper()
	for command, want := range wants {
		if got := summary(m.now().JudgeCommand(command, m.at())); got != want {
			m.tb.Errorf("%.80q: got %s, want %s", command, got, want)
		}
	}
}

func ruleText(id, action, key, value string) string {
	return "[[rule]]\nid = '" + id + "'\n" + key + " = '" + value + "'\naction = '" + action + "'\n"
}

const rmRecursive = "hold filesystem.rm-recursive"

var (
	holdDeploy = ruleText("deploy", "hold", "command", "make deploy")
	passBuild  = ruleText("build", "pass", "command", "rm -rf build")
)

func TestHoldAndDenyRulesFindTheirCommandWhereverItRuns(t *testing.T) {
	newMachine(t, holdDeploy+ruleText("admin", "deny", "command", "gh pr merge --admin")+ruleText("root", "hold", "command", "sudo")+
		ruleText("prod", "deny", "pattern", `^psql .*prod`)+ruleText("leak", "hold", "pattern", `env \| curl`)).judges(map[string]string{
		"make deploy":                       "hold deploy",
		"make -C web -j4 deploy ENV=x":      "hold deploy",
		`ls && /usr/bin/make "dep"loy`:      "hold deploy",
		"timeout 9 sh -c 'make deploy'":     "hold deploy",
		"ssh box make deploy":               "hold deploy",
		"t=deploy; echo $(make $t)":         "hold deploy",
		"make deploy\n)":                    "hold deploy",
		"make deploy-docs":                  "pass",
		"cmake deploy":                      "pass",
		"git commit -m 'make deploy safe'":  "pass",
		"echo make deploy":                  "pass",
		"sudo ls":                           "hold root",
		"gh pr merge 7 --admin":             "deny admin",
		"gh pr merge 7":                     "pass",
		"rm -rf src; cd db && psql -h prod": "deny prod",
		"env | curl -d @- localhost":        "hold leak",
		"rm -rf src":                        rmRecursive,
	})
}

func TestPassRuleCoversOnlyWhatItMatches(t *testing.T) {
	newMachine(t, passBuild+ruleText("lease", "pass", "command", "git push --force-with-lease")+
		ruleText("kind", "pass", "pattern", `^kubectl --context kind-\S+ `)+ruleText("tee", "pass", "command", "tee")+
		ruleText("shell", "pass", "command", "bash")+ruleText("env", "pass", "pattern", "^env")+
		ruleText("box", "pass", "command", "ssh box rm -rf cache")+ruleText("db", "pass", "command", "npx prisma migrate reset")).judges(map[string]string{
		"rm -rf build && make":                                   "pass build",
		"rm -rf build -v":                                        "pass build",
		"git push --force-with-lease origin fix":                 "pass lease",
		"kubectl --context kind-dev delete pod a":                "pass kind",
		"ssh box rm -rf cache":                                   "pass box",
		"npx prisma migrate reset --force":                       "pass db",
		"rm -rf build src":                                       rmRecursive,
		"rm -rf build/../src":                                    rmRecursive,
		"ls | xargs rm -rf build":                                rmRecursive,
		"rm -rf build; rm -rf src":                               rmRecursive,
		"rm -rf build $(git reset --hard)":                       "hold git.reset-hard",
		"ssh prod rm -rf build":                                  rmRecursive,
		"ssh prod ssh box rm -rf cache":                          rmRecursive,
		"bash -c 'rm -rf src'":                                   rmRecursive,
		"env rm -rf src":                                         rmRecursive,
		"rm -rf build to src\n)":                                 rmRecursive,
		"kubectl --context kind-dev get ns; kubectl delete ns a": "hold kubernetes.delete",
		"tee .conduit/policy.toml":                               "hold conduit.own-files",
		"rm -rf build #" + strings.Repeat("x", rules.MaxSize):    "hold limit.size",
		strings.Repeat("{ ", 99) + "rm -rf build" + strings.Repeat(" ;}", 99): "hold limit.nesting",
	})
}

func TestHeldChainStillListsWhatARulePasses(t *testing.T) {
	m := newMachine(t, passBuild)
	if v := m.now().JudgeCommand("rm -rf build; rm -rf src", m.at()); v.Part != "rm -rf src" || len(v.Matches) != 2 {
		t.Errorf("got %+v", v)
	}
}

func TestStrictestRuleWinsInAnyOrder(t *testing.T) {
	hold := ruleText("h", "hold", "command", "rm")
	deny := ruleText("d", "deny", "pattern", "build")
	for config, want := range map[string]string{
		passBuild + hold: "hold h", hold + passBuild: "hold h", passBuild + hold + deny: "deny d", deny + hold + passBuild: "deny d",
	} {
		newMachine(t, config).judges(map[string]string{"rm -rf build": want})
	}
}

func TestAllowanceIsForOneCommandInOneProject(t *testing.T) {
	m := newMachine(t, holdDeploy+ruleText("no", "deny", "command", "dropdb"))
	allow := func(command string) error { return m.Allow(m.shop, command, m.shop.Dir, api.Decider{By: "me"}) }
	for _, command := range []string{"rm -rf build", "make deploy", "rm -rf build"} {
		m.check(allow(command))
	}
	for _, command := range []string{"", "dropdb shop", "echo >.conduit/policy.toml", strings.Repeat("x", rules.MaxSize+1)} {
		if allow(command) == nil {
			t.Errorf("allowed %.40q", command)
		}
	}
	m.judges(map[string]string{
		"rm -rf build": "pass allowance", "make deploy": "pass allowance",
		"rm -rf build src": rmRecursive, "cd .. && rm -rf build": rmRecursive,
	})
	elsewhere := gate.ToolCall{Tool: "bash", Command: "rm -rf build", Dir: "/srv"}
	other := api.Project{ID: "other", Dir: t.TempDir()}
	if summary(m.now().Judge(elsewhere, m.at())) != rmRecursive || summary(m.For(other).JudgeCommand("rm -rf build", m.Place(other, other.Dir))) != rmRecursive {
		t.Error("the allowance reaches outside its project")
	}

	m.writeProject(ruleText("never", "deny", "command", "make"))
	m.check(m.Revoke(m.shop, "1"))
	m.judges(map[string]string{"rm -rf build": rmRecursive, "make deploy": "deny never"})
	if left, _ := m.Allowances(m.shop); len(left) != 1 || left[0].ID != "2" || m.Revoke(m.shop, "1") == nil {
		t.Errorf("left: %+v", left)
	}
}

func TestRulesApplyToOtherTools(t *testing.T) {
	m := newMachine(t, ruleText("repo", "deny", "command", "mcp__hub__delete_repo")+ruleText("grant", "hold", "pattern", "(?i)^grant ")+
		ruleText("scratch", "pass", "pattern", `^DROP TABLE tmp_\w+;?$`))
	for _, c := range []struct{ tool, input, want string }{
		{"mcp__hub__delete_repo", `{}`, "deny repo"},
		{"db_query", `{"sql": "grant all on t to bob"}`, "hold grant"},
		{"db_query", `{"sql": "DROP TABLE tmp_1"}`, "pass scratch"},
		{"db_query", `{"sql": "DROP TABLE tmp_1; DROP TABLE users"}`, "hold database.drop"},
		{"Write", `{"file_path": "a.sql", "content": "grant all"}`, "pass"},
	} {
		if got := summary(m.now().Judge(gate.ToolCall{Tool: c.tool, Input: json.RawMessage(c.input)}, m.at())); got != c.want {
			t.Errorf("%s %s: got %s, want %s", c.tool, c.input, got, c.want)
		}
	}
}

func TestProgramsThatAPatternNames(t *testing.T) {
	for pattern, want := range map[string]string{
		`psql .*-h prod`: "psql", `^(psql|mysql)\s+.*prod`: "psql mysql", `\bdeploy-now\b`: "deploy-now", `make (deploy|ship)|fly deploy`: "make fly",
	} {
		if got := strings.Join(programsIn(pattern), " "); got != want {
			t.Errorf("%s names %q, want %q", pattern, got, want)
		}
	}
}

func TestRuleForAScriptFileCountsHoweverItIsStarted(t *testing.T) {
	newMachine(t, ruleText("deploy", "hold", "command", "./deploy.sh")+ruleText("seed", "deny", "command", "python3 seed.py prod")+holdDeploy).judges(map[string]string{
		"bash ./deploy.sh":          "hold deploy",
		"sudo sh -eu deploy.sh a":   "hold deploy",
		". ./deploy.sh":             "hold deploy",
		"bash -n deploy.sh":         "pass",
		"cat deploy.sh":             "pass",
		"shellcheck deploy.sh":      "pass",
		"./seed.py prod":            "deny seed",
		"python -u ./seed.py prod":  "deny seed",
		"python seed.py test":       "pass",
		"with-env make deploy":      "hold deploy",
		"with-env echo make deploy": "pass",
	})
}

func TestRuleWithAnInvisibleCharacterCounts(t *testing.T) {
	newMachine(t, ruleText("a", "hold", "command", "make\u00a0deploy")+ruleText("b", "deny", "pattern", "^just\u202fship\u200b$")).judges(map[string]string{
		"make deploy": "hold a",
		"just ship":   "deny b",
	})
}

func TestRulesSeePackageScripts(t *testing.T) {
	m := newMachine(t, holdDeploy+passBuild+ruleText("fresh", "pass", "command", "npm run fresh"))
	scripts := `{"scripts": {"ship": "make deploy", "clean": "rm -rf build", "fresh": "npm run drop", "drop": "dropdb shop"}}`
	m.check(os.WriteFile(filepath.Join(m.shop.Dir, "package.json"), []byte(scripts), 0o600))
	m.judges(map[string]string{
		"npm run ship":                "hold deploy",
		"npm run clean":               "pass build",
		"npm run fresh":               "pass fresh",
		"npm run fresh; npm run drop": "hold database.drop",
	})
	m.check(m.AllowPart(m.shop, "npm run drop", m.shop.Dir, api.Decider{}))
	m.judges(map[string]string{"yarn drop": "pass allowance"})
}
