package cli

import (
	"strings"
	"testing"

	"conduit/internal/rpc"
	"conduit/workspace/team"
)

func TestPeopleRunOnlyListedCommandsAndFlags(t *testing.T) {
	for least, lines := range map[rpc.Role][]string{
		rpc.Viewer:   {"ls --json", "--project shop gates", "diff api -U5 --stat", "wiki read plan", "chat"},
		rpc.Reviewer: {"approve 1", "reject 1 --reason --via", "send api --host is text here", "answer 1 -x"},
		rpc.Owner: {
			"", "doctor", "explain ls", "board run x", "new exec --prompt-file f", "merge api -e", "log api f", "wiki write plan", "wiki",
			"relay", "people add x", "host add x", "mcp", "__complete ls", "completion bash", "help ls", "check api --set x",
			"ls --via x", "--host=x ls", "chat hi --via x", "search x --host x", "--via ls ls", "--project ls doctor", "-- ls", "ls --unknown",
		},
	} {
		for _, line := range lines {
			for _, role := range append([]rpc.Role{"admin", ""}, rpc.Roles...) {
				person := rpc.Person{Name: "pat", Role: role}
				if err := checkMayRun(person, strings.Fields(line)); (err == nil) != person.Has(least) {
					t.Errorf("%q, run by the %q, gave %v", line, role, err)
				}
			}
		}
	}
}

func TestPeopleOpenCommandsAllExist(t *testing.T) {
	for path, open := range openCommands {
		c, _, err := new(app).root().Find(strings.Fields(path))
		if err != nil || c.CommandPath() != "conduit "+path {
			t.Fatalf("there is no command %q", path)
		}
		for flag := range strings.FieldsSeq(open.flags) {
			if c.Flag(flag) == nil {
				t.Errorf("%s has no --%s", path, flag)
			}
		}
	}
}

func TestPeopleAddTakesOnlyOnePublicKeyAndAPlainName(t *testing.T) {
	const key = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"
	if got, err := parsePublicKey(key + " a comment\r\n"); got != key || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	for text, want := range map[string]string{
		"-----BEGIN OPENSSH PRIVATE KEY-----\nAAAA": "private key", key + "\n" + key: "several lines",
		"": "not a public key", "pty " + key: "not a public key", "ssh-rsa" + key[len("ssh-ed25519"):]: "not a public key",
	} {
		if _, err := parsePublicKey(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", text, err, want)
		}
	}
	for _, name := range []string{"", "a b", `a"`, "$(x)", "a\nb", "-x", "..", "a/b", "a]", "User", "conduit"} {
		if team.CheckPersonName(name) == nil {
			t.Errorf("%q was taken for a name", name)
		}
	}
	line, err := authorizedKeysLine(`/my "bin"/conduit`, rpc.Person{Name: "zoë", Role: rpc.Viewer}, key)
	if want := `restrict,command="'/my \"bin\"/conduit' relay --as zoë --role viewer" ` + key + " zoë"; line != want || err != nil {
		t.Errorf("got %s, %v", line, err)
	}
}
