package adapter

import (
	"os"
	"slices"
	"strings"
	"testing"

	"conduit/gate/rules"
)

func TestAiderBlockIsJudgedALineAtATime(t *testing.T) {
	for _, first := range []string{"ls", "", "# it's old", "cd /tmp/scratch", "cat <<EOF", `echo \`, "echo 'a", "if false; then", "exit"} {
		block := first + "\nrm -rf build\nEOF"
		call := aiderTools.read("shell", encode(map[string]string{"command": block}), "/home/me/shop")
		v := call.Judge(rules.Place{Dir: "/home/me/shop"})
		removesHere := func(m rules.Match) bool { return m.Call.Text == "rm -rf build" && m.Call.Dir == "/home/me/shop" }
		if v.Action != rules.Hold || !slices.ContainsFunc(v.Matches, removesHere) {
			t.Errorf("%q is read as %q, and gets %+v", block, call.Command, v)
		}
	}
}

func TestAiderFromPipxIsStartedSoThatItLoadsTheHook(t *testing.T) {
	l := newLaunch(t)
	script := l.Path
	if err := os.WriteFile(script, []byte("#!/pipx/venvs/aider-chat/bin/python -E\nimport sys\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := (aider{}).Inject(l); err != nil {
		t.Fatal(err)
	}
	if l.Path != "/pipx/venvs/aider-chat/bin/python" || l.Args[0] != script || !strings.HasPrefix(l.Env.Get("PYTHONPATH"), l.Scratch) {
		t.Errorf("it is started as %s %q", l.Path, l.Args)
	}
}
