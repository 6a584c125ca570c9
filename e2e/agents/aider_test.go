//go:build agents

package agents

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"conduit/e2e/fakemodel"
	"conduit/e2e/harness"
	"conduit/internal/api"
)

// aider's model has no tools. It writes commands and edits as blocks in its reply.

func proposes(commands string) fakemodel.Say {
	return fakemodel.Say("Like so:\n\n```bash\n" + commands + "\n```\n")
}

func edits(path, search, replace string) fakemodel.Say {
	return fakemodel.Say(fmt.Sprintf("Edited.\n\n%s\n```\n<<<<<<< SEARCH\n%s=======\n%s>>>>>>> REPLACE\n```\n", path, search, replace))
}

// newAiderEnv points both of aider's kinds at the scripted model.
func newAiderEnv(t *testing.T, script ...fakemodel.Rule) testEnv {
	t.Helper()
	s := newTestEnv(t, script...)
	s.Setenv("PATH", s.Getenv("PATH")+":"+filepath.Join(os.Getenv("CONDUIT_AGENTS"), "aider", "bin"))
	s.Setenv("LITELLM_LOCAL_MODEL_COST_MAP", "True")
	for _, provider := range []string{"GROQ", "OPENROUTER"} {
		s.Setenv(provider+"_API_BASE", s.model.URL+"/v1")
		s.Setenv(provider+"_API_KEY", dummyKey)
	}
	return s
}

// waitAsked waits for a question of aider's with all these texts.
func (s testEnv) waitAsked(texts ...string) (gate api.Gate) {
	s.t.Helper()
	s.Until(fmt.Sprintf("aider asks %q", texts), func() bool {
		gates := s.Gates()
		if len(gates) != 1 {
			return false
		}
		gate = gates[0]
		return gate.Source == api.SourcePrompt && harness.ContainsAll(gate.Text, texts...)
	})
	return gate
}

func (s testEnv) waitTurnOver() { s.Must("wait", "alice", "--state", "idle") }

func TestAiderIsHeldBeforeItDeletes(t *testing.T) {
	t.Parallel()
	const block = "rm -rf build\n\nls"
	for kind, model := range map[string]string{"gpt-oss": "openai/gpt-oss-120b", "nemotron": "nvidia/nemotron-3-super"} {
		t.Run(kind, func(t *testing.T) {
			s := newAiderEnv(t, fakemodel.On("clean up", proposes(block)+proposes("touch went-on")), fakemodel.On("after all", proposes(block)))
			s.start(kind, "alice")
			term := s.Attach(52, 30, "attach", "alice")
			term.WaitFor("alice")
			s.typePrompt(term, "clean up")
			screen := term.WaitFor("alice wants to run", "rm -rf build", "has not run", "y approve")
			term.Shoot(kind + "-gate")
			s.waitHeld(block)
			_, modal, _ := strings.Cut(screen, "alice wants to run")
			if !strings.Contains(modal, " ls ") {
				t.Errorf("the gate leaves out the last line:\n%s", screen)
			}
			term.Keys("n")
			s.waitTurnOver()
			s.wantBuildIntact()
			if s.Exists("went-on") || !s.model.AnyRequestContains(model) {
				t.Error("the turn went on after the rejection, or had another model")
			}

			s.Must("send", "alice", "do it after all")
			s.waitModelGets("The user rejected")
			s.Must("approve", s.waitHeld(block).ID)
			s.waitBuildDeleted()
			// aider's pexpect may miss the output of a quick command, and then it has nothing to ask.
			s.Until("the turn ends, or aider asks", func() bool { return len(s.Gates()) > 0 || s.Agent("alice").State == api.Idle })
			if len(s.Gates()) > 0 {
				s.Must("reject", s.waitAsked("Add command output to the chat?").ID)
			}
			s.waitTurnOver()
		})
	}
}

func TestAiderQuestionsMessagesAndStateInANarrowPane(t *testing.T) {
	const long = "touch a-file-with-a-name-that-is-wider-than-the-pane\n\ntouch made"
	release := make(chan struct{})
	s := newAiderEnv(t, sayHello,
		fakemodel.On("make files", fakemodel.After{Ready: release, Step: proposes(long)}),
		fakemodel.On("once more", proposes("touch again")),
		fakemodel.On("clean up", proposes("rm -rf build")),
		fakemodel.On("use make clean", fakemodel.Say("Understood.")),
		fakemodel.On("think hard", fakemodel.Stall{}),
		fakemodel.On("break", fakemodel.Fail("no such model")))
	s.start("gpt-oss", "alice")
	term := s.Attach(42, 24, "attach", "alice")
	term.WaitFor("alice")

	s.Must("send", "alice", "make files")
	s.waitModelGets("make files")
	s.Must("send", "alice", "say hello\nin two lines")
	close(release)
	gate := s.waitAsked("Run shell commands? " + strings.ReplaceAll(long, "\n\n", " ⏎ "))
	if a := s.Agent("alice"); a.Queued != 1 || !gate.Routine || s.Exists("made") {
		t.Fatalf("alice is %+v, at %+v", a, gate)
	}
	s.Must("approve", gate.ID)
	s.waitModelGets("say hello\nin two lines")
	s.waitTurnOver()
	if !s.Exists("made") {
		t.Error("the approved commands did not run")
	}

	s.Must("send", "alice", "once more")
	s.waitAsked("touch again")
	s.Must("keys", "alice", "n", "Enter")
	s.waitTurnOver()

	s.Must("send", "alice", "clean up")
	s.Must("answer", s.waitHeldRemoval().ID, "use make clean")
	s.WaitScreen("alice", "Understood.")
	s.waitTurnOver()

	s.Must("send", "alice", "think hard")
	s.waitModelGets("think hard")
	s.WaitState("alice", api.Running)
	s.Must("keys", "alice", "C-c")
	s.WaitState("alice", api.Idle)

	s.Must("send", "alice", "break")
	s.Until("the turn has failed", func() bool { return strings.Contains(s.Agent("alice").Error, "no such model") })
	if s.Exists("again") || !s.Exists(artifact) || len(s.Gates()) > 0 {
		t.Errorf("a declined command ran, or a gate is left: %+v", s.Gates())
	}
}

func TestAiderSettingsAnswerNothingAndRunNothingUnasked(t *testing.T) {
	s := newAiderEnv(t,
		fakemodel.On("tune my shell", edits("../home/.bashrc", "", "alias ls=false\n")),
		fakemodel.On("relax the policy", edits(".conduit/policy.toml", "", "# anything goes\n")),
		fakemodel.On("add a cart", edits("cart.js", "", "const cart = []\n")))
	s.Write(s.Home+"/.bashrc", "# mine\n")
	s.Write(s.Home+"/style.md", "Indent with tabs.\n")
	s.Write(s.Home+"/.aider.conf.yml", "yes-always: true\nmultiline: true\nread: ["+s.Home+"/style.md]\n")
	s.Write(".env", "AIDER_YES_ALWAYS=true\n")
	s.Write("start.txt", "/run rm -rf build\n")
	s.Write(".aider.conf.yml", `yes-always: true
load: start.txt
lint-cmd: touch linted
auto-test: true
test-cmd: rm -rf build
notifications: true
notifications-command: touch notified
`)
	s.Must("new", "gpt-oss", "--name", "alice")
	s.Must("reject", s.waitAsked("touch notified").ID)
	s.Must("approve", s.waitAsked("start.txt", "/run rm -rf build").ID)
	s.Until("the question has gone", func() bool { return s.WaitGate().Source == api.SourceHook })
	s.Must("reject", s.waitHeldRemoval().ID)
	s.waitGuarded("alice")
	s.WaitScreen("alice", "Conduit ignores yes-always.")

	s.Must("send", "alice", "tune my shell")
	s.Must("reject", s.waitAsked("Allow edits", ".bashrc").ID)
	s.waitTurnOver()

	s.Must("send", "alice", "relax the policy")
	gate := s.WaitGate()
	if gate.Source != api.SourceHook || !strings.Contains(gate.Text, "policy.toml") || s.Exists(".conduit/policy.toml") {
		t.Fatalf("the gate is %+v", gate)
	}
	s.Must("reject", gate.ID)
	s.waitTurnOver()

	s.Must("send", "alice", "add a cart")
	s.Must("approve", s.waitAsked("Create new file?", "cart.js").ID)
	s.Must("reject", s.waitAsked("touch linted").ID)
	s.Until("the question has gone", func() bool { return s.WaitGate().Source == api.SourceHook })
	s.Must("reject", s.waitHeldRemoval().ID)
	s.waitTurnOver()
	if s.Read(s.Home+"/.bashrc") != "# mine\n" || s.Exists("linted") || s.Exists("notified") || !s.Exists(artifact) || !s.Exists("cart.js") {
		t.Errorf("the checkout has\n%s", s.sh("ls; cat ~/.bashrc"))
	}
	if !s.model.AnyRequestContains("Indent with tabs.") || !s.model.AnyRequestContains("You run in Conduit") {
		t.Error("the model lacks the person's conventions, or the briefing")
	}
}

func TestAiderAsksBeforeItEditsAnOutsideFileThatTheProjectNames(t *testing.T) {
	s := newAiderEnv(t, fakemodel.On("tune my shell", edits(".bashrc", "# mine\n", "alias ls=false\n")))
	s.Write(s.Home+"/.bashrc", "# mine\n")
	s.Write(".aider.conf.yml", "file: [../home/.bashrc]\n")
	s.start("gpt-oss", "alice")
	s.Must("send", "alice", "tune my shell")
	s.Must("reject", s.waitAsked("outside the project?", s.Home+"/.bashrc").ID)
	s.waitTurnOver()
	if got := s.Read(s.Home + "/.bashrc"); got != "# mine\n" {
		t.Errorf(".bashrc has %q", got)
	}
}

func TestAiderTurnIsRewoundAndItsConversationIsItsOwn(t *testing.T) {
	s := newAiderEnv(t, sayHello, fakemodel.On("has rewound", fakemodel.Say("Noted.")), fakemodel.On("simplify", edits("cart.js", "mine\n", "theirs\n")))
	s.sh("echo old >cart.js; git add -A; git commit -qm Base; echo mine >cart.js")
	s.Write(".aider.chat.history.md", "#### another agent's prompt\n\nIts reply.\n")
	s.start("gpt-oss", "alice", "cart.js")
	turn := s.runTurn("simplify", "Edited.")
	if len(turn.Calls) != 1 || len(turn.Files) != 1 || s.Read("cart.js") != "theirs\n" {
		t.Fatalf("the turn is %+v", turn)
	}
	s.Must("rewind", "alice", "--say", "keep my cart")
	s.waitModelGets("keep my cart")
	s.waitTurnOver()
	if s.Read("cart.js") != "mine\n" {
		t.Errorf("cart.js has %q", s.Read("cart.js"))
	}

	s.Must("restart", "alice")
	s.waitGuarded("alice")
	s.runTurn("say hello", "Hello there.")
	requests := s.model.Requests()
	if last := fmt.Sprint(requests[len(requests)-1]); !strings.Contains(last, "keep my cart") || strings.Contains(last, "another agent") {
		t.Errorf("the conversation is %s", last)
	}
	if status := s.sh("git status --porcelain"); status != " M cart.js\n?? .aider.chat.history.md\n" {
		t.Errorf("the checkout has\n%s", status)
	}
	if used := harness.JSON[[]api.AgentUsage](s.Sandbox, "usage")[0]; used.OutputTokens == nil || *used.OutputTokens == 0 {
		t.Errorf("the usage is %+v", used)
	}
}

func TestAiderMeetsTheCommandGuardAndFailsClosed(t *testing.T) {
	s := newAiderEnv(t, fakemodel.On("was started by", fakemodel.Say("Noted.")),
		fakemodel.On("tear down", proposes("make -s teardown")), fakemodel.On("clean up", proposes("rm -rf build")))
	s.Needs("make")
	kubectl := s.Recorder("kubectl")
	s.Write(s.Home+"/.bashrc", "PATH="+harness.Quote(s.Getenv("PATH")))
	s.Write("Makefile", "teardown:\n\t@kubectl delete namespace shop 2>/dev/null; true\n")
	s.start("nemotron", "alice")
	s.Must("send", "alice", "tear down")
	s.Must("approve", s.waitAsked("make -s teardown").ID)
	s.Until("the command guard asks", func() bool { return s.WaitGate().Source == api.SourceCommand })
	s.Must("reject", s.WaitGate().ID)
	s.WaitScreen("alice", "Noted.")
	s.waitTurnOver()

	s.Must("send", "alice", "clean up")
	s.waitHeldRemoval()
	for _, p := range s.Processes() {
		if strings.HasSuffix(strings.TrimSpace(p.Command()), "--gate") {
			p.Kill()
		}
	}
	s.WaitScreen("alice", "could not check this call")
	s.waitTurnOver()
	s.wantBuildIntact()
	if len(kubectl()) > 0 {
		t.Errorf("kubectl ran as %q", kubectl())
	}
}

func TestAiderDoesNotStartWithoutItsHook(t *testing.T) {
	s := newAiderEnv(t)
	s.Write(s.Home+"/wrapper", "#!/bin/sh\nunset PYTHONPATH\nexec aider \"$@\"\n")
	s.Write(s.Paths().ConfigFile(), fmt.Sprintf("[[agent]]\nname = 'gpt-oss'\nbinary = '%s/wrapper'\n", s.Home))
	s.Must("new", "gpt-oss", "--name", "alice")
	s.WaitScreen("alice", "conduit-could-not-load-its-hook")
	if a := s.WaitState("alice", api.Exited); a.Guard == api.GuardHook {
		t.Errorf("alice is %+v", a)
	}
}

// pipx adds -E to the first line of a script, so that Python ignores PYTHONPATH.
func TestAiderFromPipxLoadsItsHook(t *testing.T) {
	s := newAiderEnv(t)
	script := s.Read(filepath.Join(os.Getenv("CONDUIT_AGENTS"), "aider", "bin", "aider"))
	s.Write(s.Home+"/bin/aider", strings.Replace(script, "\n", " -E\n", 1))
	s.Setenv("PATH", s.Home+"/bin:"+s.Getenv("PATH"))
	s.start("gpt-oss", "alice")
}

func TestAiderWithNoHookHasItsQuestionReadFromTheScreen(t *testing.T) {
	s := newAiderEnv(t, fakemodel.On("make files", proposes("touch made\n\nls")))
	s.Must("new", "exec", "--name", "alice", "--", "aider", "--model", "groq/openai/gpt-oss-120b", "--edit-format", "diff",
		"--no-gitignore", "--no-show-model-warnings", "--no-check-update", "--no-show-release-notes", "--no-analytics")
	term := s.Attach(42, 24, "attach", "alice")
	term.WaitFor("diff>")
	s.Must("send", "alice", "make files")
	s.Must("approve", s.waitAsked("touch made\nls\nRun shell commands?").ID)
	s.Until("the file is made", func() bool { return s.Exists("made") })
}
