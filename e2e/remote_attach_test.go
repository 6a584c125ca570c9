package e2e

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"conduit/cli/remote"
	"conduit/e2e/harness"
	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/store/config"
)

func TestRemoteAttachTypesAndDetaches(t *testing.T) {
	withHostAndVia(t, func(t *testing.T, s, far *harness.Sandbox, at func(...string) []string) {
		api := far.StandIn("api")
		api.Show("far away\n")
		term := s.Attach(120, 30, at()...)
		term.WaitFor("far away")
		term.Type("hello")
		api.WaitReceived("hello")

		// A restart of the server is ridden out.
		far.Must("server", "restart")
		api.Show("after the restart\n")
		term.WaitFor("after the restart")

		term.Keys("C-b", "d")
		term.WaitFor("conduit "+at()[0], "attach")
		if code := term.WaitExit(); code != 0 || runs(s, "relay") || s.Exists(s.Paths().State) {
			t.Errorf("exit %d; or its ssh is left, or it started a server here", code)
		}
		s.Until("the relay has gone", func() bool { return !runs(far, "relay") })
		api.Show("still here\n")
	})
}

func TestRemoteAttachDoesNotUndoKillServer(t *testing.T) {
	s := harness.New(t)
	box := s.SSH("box")
	term := s.Attach(120, 30, "--host", "box")
	term.WaitFor("shop")
	box.Must("kill-server")
	term.WaitFor("server has ended")
	box.Refuses("no server is running", "server", "status")
}

func TestRemoteKeysTypedIntoALostLinkNeverArrive(t *testing.T) {
	t.Parallel()
	for name, lose := range map[string]func(*harness.Network){"cut": (*harness.Network).Cut, "blackhole": (*harness.Network).Blackhole} {
		t.Run(name, func(t *testing.T) {
			s := harness.New(t)
			box := s.SSH("box")
			api := box.StandIn("api")
			api.Show("far away\n")
			term := s.Attach(120, 30, "--host", "box")
			term.WaitFor("far away")
			term.Type("before ")
			api.WaitReceived("before ")

			lose(box.Network)
			term.Type("unawares ")
			term.WaitFor("link lost")
			if name == "blackhole" && runs(box.Sandbox, "conduit relay") {
				t.Error("the relay has outlasted its client")
			}
			term.Type("knowingly ")
			term.Shoot("remote-" + name)
			api.Show("meanwhile\n")

			box.Restore()
			term.WaitFor("meanwhile")
			// The interface drops keys until the person has paused.
			s.Throughout(2*time.Second, "nothing stale arrives", func() bool { return api.Received() == "before " })
			term.Type("after")
			if got := api.WaitReceived("after"); got != "before after" {
				t.Errorf("the agent got %q", got)
			}
		})
	}
}

func TestRemoteReadOnlyIsEnforcedByTheServer(t *testing.T) {
	s := harness.New(t)
	box := s.SSH("box")
	watched := box.StandIn("api")
	held := box.StandIn("held")
	watched.Show("far away\n")
	term := s.Attach(120, 30, "--host", "box", "attach", "api", "--read-only")
	term.WaitFor("far away", "read-only")
	term.Type("typed")
	held.Print("$ git push --force origin main\n")
	gate := box.WaitGate()

	// This client has none of the interface's own checks.
	machine := &remote.Machine{Host: config.Host{Name: "box", Via: s.Via() + " ssh box"}}
	defer machine.Close()
	client, err := machine.Dial(t.Context(), rpc.Hello{ReadOnly: true}, false)
	s.Check(err)
	notices := make(chan api.Notice, 8)
	api.Noticed.Listen(client, func(n api.Notice) { notices <- n })
	_, err = api.Attach.Call(t.Context(), client, api.Attachment{})
	s.Check(errors.Join(err, api.Type.Send(client, api.Input{Agent: box.Agent("api").ID, Paste: "pasted"})))
	s.Until("the paste is refused", func() bool { return len(notices) > 0 && strings.Contains((<-notices).Text, "read-only") })

	_, decided := api.Decide.Call(t.Context(), client, api.Decision{ID: gate.ID, Outcome: api.Approved})
	_, typed := api.TypeKeys.Call(t.Context(), client, api.Keys{Agent: "api", Keys: []string{"x"}})
	_, sent := api.SendMessage.Call(t.Context(), client, api.Message{Agent: "api", Text: "x"})
	_, killed := api.KillServer.Call(t.Context(), client, rpc.None{})
	for i, err := range []error{decided, typed, sent, killed} {
		if !strings.Contains(fmt.Sprint(err), "read-only") {
			t.Errorf("call %d: %v", i, err)
		}
	}
	box.Must("keys", "api", "last")
	if got := watched.WaitReceived("last"); got != "last" || len(box.Gates()) != 1 {
		t.Errorf("the agent got %q, and the gates are %+v", got, box.Gates())
	}
}

func TestRemoteAsksForAPassphraseOnlyAtFirst(t *testing.T) {
	s := harness.New(t)
	box := s.SSH("box")
	s.Finish(s.Command("ssh-keygen", "-p", "-N", "open sesame", "-f", box.Key))
	box.StandIn("api").Show("far away\n")

	given := s.Terminal(120, 30, "sh", "-c", "trap : INT; conduit --host box ls; stty -a | grep -o ' [-]*echo '; echo done")
	given.WaitFor("Enter passphrase")
	given.Keys("C-c")
	if screen := given.WaitFor("done"); strings.Contains(screen, "-echo") || runs(s, "relay") {
		t.Errorf("Ctrl-C left the echo off, or ssh running:\n%s", screen)
	}

	term := s.Attach(120, 30, "--host", "box")
	term.WaitFor("Enter passphrase")
	term.Keys("open sesame", "Enter")
	term.WaitFor("far away")
	unauthenticated := func() int { return strings.Count(box.Log(), "[preauth]") }
	before := unauthenticated()
	box.Cut()
	box.Restore()
	s.Until("ssh has given up twice, without asking", func() bool { return unauthenticated() >= before+2 })
	if screen := term.WaitFor("link lost"); strings.Contains(screen, "Enter passphrase") {
		t.Errorf("ssh wrote over the interface:\n%s", screen)
	}
}

func TestRemotePanesKeepTheForwardedAgent(t *testing.T) {
	s := harness.New(t)
	box := s.SSH("box")
	s.Write(s.SSHConfig(), s.Read(s.SSHConfig())+"ForwardAgent yes\n")
	sshAgent(t, s, box.Key)

	s.Must("--host", "box", "new", "shell", "--name", "old")
	term := s.Attach(120, 30, "--host", "box")
	term.WaitFor("old")
	// This login brings a socket of its own, which ends with it.
	s.Must("--host", "box", "new", "exec", "--", "cat")
	box.Must("keys", "old", "until ssh-add -l; do sleep 0.2; done", "Enter")
	box.WaitScreen("old", "ED25519")
}
