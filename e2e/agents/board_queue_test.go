//go:build agents

package agents

import (
	"testing"

	"conduit/e2e/fakemodel"
	"conduit/e2e/harness"
)

func TestBoardQueueRunsOnTheChosenKindOfWorker(t *testing.T) {
	s := newTestEnv(t,
		fakemodel.On("Plant the apple", fakemodel.Shell("echo apple >apple.txt"), receipt("planted")),
		fakemodel.On("Plant the pear", fakemodel.Shell("echo pear >pear.txt"), receipt("planted")))
	codex.setUp(s, promptsOn)
	s.Setenv("CONDUCTOR_DECOMPOSE_COMMAND", `echo '{"verdict":"PASS","insight":false}'`)
	s.Must("board", "add", "Plant the apple")
	s.Must("board", "add", "Plant the pear")
	r := s.Start(s.Command("conduit", "board", "start", "--worker", "codex", "--cap", "2"))()
	if r.Code != 0 || !harness.ContainsAll(r.Stdout, "Worker: codex", "Done: 2 of 2") || s.Read("apple.txt")+s.Read("pear.txt") != "apple\npear\n" {
		t.Error(r)
	}
}
