package model

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"conduit/internal/llm/llmtest"
	"conduit/store"
	"conduit/store/config"
)

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o700)); err != nil {
		t.Fatal(err)
	}
}

func choose(t *testing.T, env ...string) Model {
	t.Helper()
	m, err := Choose(store.Under(t.TempDir()), env)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestAnswerIsFoundAmongProse(t *testing.T) {
	const pass, fail = `{"verdict":"PASS"}`, `{"verdict":"fail"}`
	for text, want := range map[string]string{
		pass:                                  "PASS",
		"Here:\r\n```json\r\n" + pass + "```": "PASS",
		"\ufeff" + pass:                       "PASS",
		"Card [0] keeps {name}, so " + fail:   "fail",
		"The receipt says " + pass + ", but:\n" + fail:     "fail",
		fail + "\nOnce mended, it would be " + pass:        "fail",
		`{"verdict":"FAIL","quoted":` + pass + `,"a":`:     "cut short",
		`{"verdict":"FAIL","quoted":` + pass + `,}`:        "invalid character",
		pass + "\nOn second thought:\n" + `{"verdict":"FA`: "cut short",
		`{"verdict":"maybe"} [1]`:                          `must be "PASS" or "FAIL"`,
		"PASS":                                             "no JSON",
		strings.Repeat("[", 1<<20):                         "exceeded max depth",
	} {
		v, err := find[Verdict](text)
		if err == nil && v.Verdict != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%.80q gave %q, %v; want %s", text, v.Verdict, err, want)
		}
	}
}

func TestReasonsKeepIssuesOfAnyShape(t *testing.T) {
	v, err := find[Verdict](`{"verdict":"FAIL","feedback":"No.","blocking_issues":["a",{"card":1}]}`)
	if want := "No.\n- a\n- {\"card\":1}"; err != nil || v.Reasons() != want {
		t.Errorf("got %q, %v", v.Reasons(), err)
	}
}

func TestChoosePrefersBackendsInOrder(t *testing.T) {
	both := t.TempDir()
	onlyCodex := t.TempDir()
	home := t.TempDir()
	for _, path := range []string{both + "/claude", both + "/codex", onlyCodex + "/codex", home + "/.claude.json"} {
		write(t, path, "")
	}
	const keys = " ANTHROPIC_API_KEY=dummy OPENAI_API_KEY=dummy"
	for env, want := range map[string]string{
		"CONDUCTOR_DECOMPOSE_COMMAND=x PATH=" + both + keys: "CONDUCTOR_DECOMPOSE_COMMAND",
		"PATH=" + both + keys:                               "Anthropic at",
		"CONDUCTOR_DECOMPOSE_CODEX=0 PATH=" + both + keys:   "OpenAI at",
		"PATH=" + both + " HOME=" + home:                    "claude -p",
		"PATH=" + onlyCodex:                                 "codex exec",
	} {
		if got := choose(t, strings.Fields(env)...).String(); !strings.HasPrefix(got, want) {
			t.Errorf("%s chose %s, want %s", env, got, want)
		}
	}
	if m, err := Choose(store.Under(home), []string{"PATH=" + onlyCodex, "CONDUCTOR_DECOMPOSE_CODEX=0"}); m != nil || !errors.Is(err, ErrNone) {
		t.Errorf("got %v, %v", m, err)
	}
}

func TestProvidersAreAskedWithoutTools(t *testing.T) {
	server := llmtest.New(t)
	paths := store.Under(t.TempDir())
	write(t, paths.ConfigFile(), server.Config(config.Anthropic))
	configured, err := Choose(paths, nil)
	if err != nil {
		t.Fatal(err)
	}
	openAI := choose(t, "CONDUCTOR_DECOMPOSE_CODEX=0", "OPENAI_API_KEY=dummy", "OPENAI_BASE_URL="+server.URL+"/v1")
	for kind, m := range map[string]Model{config.Anthropic: configured, config.OpenAI: openAI} {
		server.Script(llmtest.Say("It is fine."), llmtest.Say(`{"verdict":"PASS"}`))
		if v, err := AskWithRetry[Verdict](t.Context(), m, Question{"checker", 1, "Judge this."}); err != nil || !v.Passed() {
			t.Fatalf("%s: got %v, %v", kind, v, err)
		}
		requests := server.Requests()
		if last := requests[len(requests)-1]; last.Kind != kind || len(last.Tools) > 0 || !strings.Contains(last.Text(), "holds no JSON") {
			t.Errorf("%s was asked %+v", kind, last)
		}
	}
}

func TestAgentCLIsRunApartFromTheProject(t *testing.T) {
	for name, c := range map[string]struct{ reply, flags, prompt string }{
		"claude": {`{"result":"{\"verdict\":\"PASS\"}"}`, "[--safe-mode][--tools][]", `\u0040secret.txt`},
		"codex":  {`{"verdict":"PASS"}`, "[-s][read-only][--disable][shell_tool]", "@secret.txt"},
	} {
		bin := t.TempDir()
		write(t, bin+"/"+name, "#!/bin/sh\n{ printf '[%s]' \"$@\"; /bin/cat; echo \"<$(/bin/ls -A)$CONDUIT_PANE>\"; } >"+bin+"/seen\nprintf %s '"+c.reply+"'")
		v, err := Ask[Verdict](t.Context(), choose(t, "PATH="+bin, "CONDUIT_PANE=1"), Question{"checker", 1, "See @secret.txt"})
		seen, _ := os.ReadFile(bin + "/seen")
		if err != nil || !v.Passed() || !strings.Contains(string(seen), c.flags) || !strings.HasSuffix(string(seen), c.prompt+"<>\n") {
			t.Errorf("%s gave %v, %v, and saw %s", name, v, err, seen)
		}
	}
}

func TestFailingCommandIsNoBadReply(t *testing.T) {
	for line, want := range map[string]string{
		`echo '{"verdict":"PASS"}'; echo no credit >&2; exit 3`: `exit status 3: "no credit"`,
		"yes": "more than 16 MiB",
	} {
		_, err := Ask[Verdict](t.Context(), choose(t, "PATH=/usr/bin:/bin", "CONDUCTOR_DECOMPOSE_COMMAND="+line), Question{Role: "checker"})
		if _, bad := errors.AsType[*BadReply](err); bad || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", line, err)
		}
	}
}

func TestCancelledQuestionSaysSo(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Ask[Verdict](ctx, choose(t, "CONDUCTOR_DECOMPOSE_COMMAND=:"), Question{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
