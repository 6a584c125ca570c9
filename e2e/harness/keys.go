package harness

import (
	"fmt"
	"maps"
	"os/user"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Admit makes a key, and authorizes it with the line that `conduit people add` prints on the
// machine. `ssh NAME` then logs in with it from s. From now on sshd runs each key's own forced
// command, with the machine's environment, in the account's home.
func (m *Machine) Admit(s *Sandbox, name, role string) {
	s.t.Helper()
	dir := filepath.Dir(m.Key)
	key := filepath.Join(dir, "key-"+name)
	if r := s.Finish(s.Command("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key)); r.Code != 0 {
		s.t.Fatalf("ssh-keygen: %s", r)
	}
	line := m.Must("people", "add", name, "--key", key+".pub", "--role", role)
	s.Write(dir+"/client.pub", s.Read(dir+"/client.pub")+line+"\n")

	var env []string
	for _, variable := range slices.Sorted(maps.Keys(m.env)) {
		env = append(env, fmt.Sprintf("%q", variable+"="+m.env[variable]))
	}
	config := regexp.MustCompile(`(?m)^(ForceCommand|SetEnv) .*\n`).ReplaceAllString(s.Read(dir+"/config"), "")
	s.Write(dir+"/config", config+"SetEnv "+strings.Join(env, " ")+"\n")

	account, err := user.Current()
	s.Check(err)
	s.Write(s.SSHConfig(), s.Read(s.SSHConfig())+fmt.Sprintf(`Host %s
HostName 127.0.0.1
Port %d
User %s
HostKeyAlias %s
IdentityFile %s
IdentitiesOnly yes
UserKnownHostsFile %s/known
GlobalKnownHostsFile /dev/null
`, name, m.port(), account.Username, m.Name, key, dir))
}
