package guard

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"conduit/gate/rules"
	"conduit/internal/api"
	"conduit/internal/textfmt"
	"conduit/store"
)

// machine has stand-in programs that say how they were run, and an ask that refuses all.
type machine struct {
	t         testing.TB
	home, bin string
	folder    Folder
	env       api.Env
}

func newMachine(tb testing.TB, programs ...string) *machine {
	tb.Helper()
	home := filepath.Join(tb.TempDir(), "it's a $home")
	m := &machine{t: tb, home: home, bin: home + "/bin"}
	m.install(m.bin, "ask", `echo "asked $*"; exit 126`)
	for _, program := range programs {
		m.install(m.bin, program, `echo "ran ${0##*/} $*"`)
	}
	m.guard(api.Env{"HOME=" + home, "PATH=" + m.bin + ":/usr/bin:/bin"})
	return m
}

func (m *machine) install(dir, name, script string) {
	if err := writeIfChanged(filepath.Join(dir, name), "#!/bin/sh\n"+script); err != nil {
		m.t.Fatal(err)
	}
}

func (m *machine) guard(env api.Env) {
	m.folder = FolderFor(store.Under(m.home), "shop", env.Get("PATH"))
	if err := m.folder.Write(env.Get("PATH"), rules.Hints(), []string{m.bin + "/ask"}); err != nil {
		m.t.Fatal(err)
	}
	m.env = m.folder.Environ(env)
}

func (m *machine) run(args ...string) string {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir = m.home
	cmd.Env = m.env
	out, _ := cmd.CombinedOutput() // the output says how it went
	return strings.TrimSpace(string(out))
}

func (m *machine) want(script, output string) {
	m.t.Helper()
	if got := m.run("/bin/sh", "-c", script); got != output {
		m.t.Errorf("%s printed %q, want %q", script, got, output)
	}
}

func TestShimAsksOnlyAboutWhatCouldMatch(t *testing.T) {
	m := newMachine(t, "git", "rm", "kubectl")
	m.want("git status", "ran git status")
	m.want("git branch --show-current", "ran git branch --show-current")
	m.want("git reset --hard; echo $?", "asked git reset --hard\n126")
	m.want("kubectl -n a delete pod b", "asked kubectl -n a delete pod b")
	m.want("rm -f bin", "ran rm -f bin")
	m.want("touch conftest.c; rm -rf missing conftest*", "ran rm -rf missing conftest.c")
	m.want("touch conftest.py; rm -rf conftest*", "asked rm -rf conftest.c conftest.py")
	m.want("rm -fR bin", "asked rm -fR bin")
	m.want("command -v helmfile || echo none", "none")
}

// A hint that missed would let a command go round the guard.
func TestShimAsksAboutEveryExampleOfTheRules(t *testing.T) {
	var programs, commands []string
	for _, rule := range rules.All() {
		for _, example := range rule.Hold {
			for _, match := range rules.Judge(example, rules.Place{}).Matches {
				args := rules.Values(match.Call.Args)
				line := textfmt.ShellCommand(args...)
				if rules.Hints()[match.Call.Program()] != nil && !strings.Contains(args[0], "/") && args[0] != "rm" &&
					!strings.HasPrefix(rule.ID, "conduit.") && rules.Judge(line, rules.Place{}).Action == rules.Hold {
					programs = append(programs, args[0])
					commands = append(commands, line)
				}
			}
		}
	}
	m := newMachine(t, programs...)
	for line := range strings.Lines(m.run("/bin/sh", "-c", strings.Join(commands, "\n"))) {
		if strings.HasPrefix(line, "ran ") {
			t.Error(line)
		}
	}
	if len(commands) < 100 {
		t.Errorf("only %d examples were tried", len(commands))
	}
}

func TestShimPassesInputStatusAndSignalsThrough(t *testing.T) {
	m := newMachine(t, "git")
	m.install(m.bin, "git", `cat; printf '[%s]' "$@"; [ "$1" = die ] && kill -TERM $$; exit 7`)
	m.want(`echo in | git '' 'a  b' '*'; echo $?`, "in\n[][a  b][*]7")
	m.want(`{ git die </dev/null; } 2>/dev/null; echo $?`, "[die]143")
}

func TestShimWorksOutsideConduit(t *testing.T) {
	m := newMachine(t, "git")
	shim := textfmt.ShellCommand(m.folder.bin() + "/git")
	m.env = Without(m.env)
	m.want(shim+" reset --hard", "ran git reset --hard")
	m.want("PATH=/nowhere "+shim+" reset --hard", "ran git reset --hard")
	if want := (api.Env{"HOME=" + m.home, "PATH=" + m.bin + ":/usr/bin:/bin"}); !slices.Equal(slices.Sorted(slices.Values(m.env)), want) {
		t.Errorf("the environment is %q", m.env)
	}
}

// Such a shim takes its own folder off the PATH, and runs the first that it then finds.
func TestShimWorksWithAnotherToolsShim(t *testing.T) {
	m := newMachine(t, "git")
	other := m.home + "/other"
	m.install(other, "git", `echo other; IFS=:; for dir in $PATH; do [ "$dir" != "${0%/*}" ] && [ -x "$dir/git" ] && exec "$dir/git" "$@"; done`)
	m.guard(api.Env{"PATH=" + other + ":" + m.bin})
	m.want("git status", "other\nran git status")
	m.env = m.env.With("PATH", other+":"+m.folder.bin()+":"+m.bin)
	m.want("git status", "other\nran git status")
}

func TestLoginShellsKeepTheShimsAndThePersonsOwnFiles(t *testing.T) {
	for shell, own := range map[string]string{"bash": "BASH_ENV", "zsh": "ZDOTDIR"} {
		t.Run(shell, func(t *testing.T) {
			path, err := exec.LookPath(shell)
			if err != nil {
				t.Skip(err)
			}
			m := newMachine(t, "git")
			dir := t.TempDir()
			for _, name := range []string{"env", ".zprofile"} {
				if err := os.WriteFile(filepath.Join(dir, name), []byte(`echo own; PATH=$HOME/bin:/bin`), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			value := map[string]string{"bash": dir + "/env", "zsh": dir}[shell]
			m.guard(Without(m.env).With("SHELL", path).With(own, value))
			m.guard(m.env) // as for an agent that another has started
			if got := m.run(path, "-lc", "git reset --hard"); !strings.HasSuffix(got, "own\nasked git reset --hard") {
				t.Errorf("it printed %q", got)
			}
		})
	}
}

// BenchmarkShim reports what a shim adds to a call that cannot match.
func BenchmarkShim(b *testing.B) {
	m := newMachine(b)
	var added time.Duration
	for b.Loop() {
		start := time.Now()
		m.run("/usr/bin/git", "--version")
		plain := time.Since(start)
		m.run(m.folder.bin()+"/git", "--version")
		added += time.Since(start) - 2*plain
	}
	b.ReportMetric(added.Seconds()*1000/float64(b.N), "added-ms")
}
