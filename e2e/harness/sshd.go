package harness

import (
	"fmt"
	"maps"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"conduit/cli/remote"
	"conduit/internal/rpc"
)

// Machine is another sandbox, which the first reaches through a real sshd on
// loopback, over a Network that the test can cut.
type Machine struct {
	*Sandbox
	*Network
	// Name is its destination for ssh.
	Name string
	// Key is the private key that logs in.
	Key string
	// Profile is a shell script that each login runs first, if it exists. Logins
	// start in the project, with the environment that the machine had at first.
	Profile string
}

// Another gives the test a second sandbox.
func (s *Sandbox) Another() *Sandbox {
	s.t.Helper()
	if remote.CallerScope(s.t.Context(), "") != rpc.Outside {
		s.t.Skip("skipped: inside a Conduit pane, a client has no rights on another machine")
	}
	return New(struct{ testing.TB }{s.t}) // the test is parallel already
}

// Via is the prefix with which another sandbox's --via reaches this one, as it is now.
func (s *Sandbox) Via() string {
	script := filepath.Join(s.Root, unique("via"))
	s.Write(script, "#!/bin/sh\n"+s.commandPrefix("")+` "$@"`+"\n")
	return script
}

// commandPrefix is a shell prefix that runs a command with only this sandbox's directory
// and environment.
func (s *Sandbox) commandPrefix(kept string) string {
	words := []string{"cd", Quote(s.Project), "&&", "exec", "env", "-i", kept}
	for _, name := range slices.Sorted(maps.Keys(s.env)) {
		words = append(words, Quote(name+"="+s.env[name]))
	}
	return strings.Join(words, " ")
}

// SSH makes a machine that `ssh NAME` reaches from what this sandbox starts from
// now on. Keys and settings are the test's own, at both ends.
func (s *Sandbox) SSH(name string) *Machine {
	s.t.Helper()
	s.Needs("ssh", "ssh-keygen")
	sshd := s.findSSHD()
	account, err := user.Current()
	s.Check(err)
	far := s.Another()
	dir := filepath.Join(far.Root, "sshd")
	m := &Machine{Sandbox: far, Name: name, Key: dir + "/client", Profile: dir + "/profile"}

	const kept = `"SSH_CONNECTION=$SSH_CONNECTION" ${SSH_AUTH_SOCK:+"SSH_AUTH_SOCK=$SSH_AUTH_SOCK"}`
	s.Write(dir+"/login", fmt.Sprintf(`%s sh -c "[ ! -e %[2]s ] || . %[2]s; $SSH_ORIGINAL_COMMAND"`, far.commandPrefix(kept), Quote(m.Profile)))
	for _, key := range []string{m.Key, dir + "/host"} {
		if r := s.Finish(s.Command("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key)); r.Code != 0 {
			s.t.Fatalf("ssh-keygen: %s", r)
		}
	}
	s.Write(dir+"/config", fmt.Sprintf(`HostKey %[1]s/host
AuthorizedKeysFile %[1]s/client.pub
ForceCommand exec /bin/sh %[1]s/login
SetEnv HOME=%[2]s
AuthenticationMethods publickey
StrictModes no
PermitUserRC no
`, dir, far.Home))
	m.Network = newNetwork(s, func(conn *net.TCPConn) (*exec.Cmd, error) {
		socket, err := conn.File()
		if err != nil {
			return nil, err
		}
		defer socket.Close()
		cmd := exec.Command(sshd, "-i", "-f", dir+"/config", "-E", dir+"/log")
		cmd.Stdin = socket
		cmd.Stdout = socket
		cmd.Env = []string{"HOME=" + far.Home}
		return cmd, cmd.Start()
	})
	s.t.Cleanup(func() {
		if s.t.Failed() {
			s.t.Logf("sshd of %s:\n%s", name, m.Log())
		}
	})

	s.Write(dir+"/known", name+" "+s.Read(dir+"/host.pub"))
	s.Write(s.SSHConfig(), s.Read(s.SSHConfig())+fmt.Sprintf(`Host %[1]s
HostName 127.0.0.1
Port %[2]d
User %[3]s
HostKeyAlias %[1]s
IdentityFile %[4]s
IdentitiesOnly yes
UserKnownHostsFile %[5]s/known
GlobalKnownHostsFile /dev/null
`, name, m.port(), account.Username, m.Key, dir))
	// ssh finds its settings through the account, whatever HOME says.
	wrapper := filepath.Join(s.Root, "ssh-bin", "ssh")
	if !s.Exists(wrapper) {
		s.Write(wrapper, fmt.Sprintf("#!/bin/sh\nexec %s -F %s \"$@\"\n", Quote(s.bin+"/ssh"), Quote(s.SSHConfig())))
		s.Setenv("PATH", filepath.Dir(wrapper)+":"+s.env["PATH"])
	}
	return m
}

// SSHConfig is the file of ssh's settings. It ends in the block of the latest machine.
func (s *Sandbox) SSHConfig() string { return filepath.Join(s.Home, ".ssh", "config") }

// Log is what sshd has logged.
func (m *Machine) Log() string { return m.Read(filepath.Join(filepath.Dir(m.Key), "log")) }

// Entry lists the machine, in config.toml.
func (m *Machine) Entry() string { return fmt.Sprintf("[[host]]\nname = %q\n", m.Name) }

func (s *Sandbox) findSSHD() string {
	s.t.Helper()
	for _, name := range []string{"sshd", "/usr/sbin/sshd"} {
		if path, err := exec.LookPath(name); err == nil {
			if os.Getuid() == 0 {
				s.Check(os.MkdirAll("/run/sshd", 0o755)) // as root it needs this, which its service makes
			}
			return path
		}
	}
	if os.Getenv("CI") != "" {
		s.t.Fatal("sshd is not installed")
	}
	s.t.Skip("skipped: sshd is not installed")
	return ""
}
