package project

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func git(t *testing.T, dir string, args ...string) {
	t.Helper()
	command := exec.Command("git", append([]string{"-c", "user.name=t", "-c", "user.email=t@example.com"}, args...)...)
	command.Dir = dir
	command.Env = []string{"HOME=" + dir, "GIT_CONFIG_NOSYSTEM=1"}
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("git %v: %v\n%s", args, err, output)
	}
}

func TestAProjectIsARepositoryWithItsWorktrees(t *testing.T) {
	top, _ := filepath.EvalSymlinks(t.TempDir())
	main := filepath.Join(top, "shop")
	side := filepath.Join(top, "side")
	plain := filepath.Join(top, "plain")
	git(t, top, "init", "-b", "trunk", "shop")
	git(t, main, "commit", "--allow-empty", "-m", "start")
	git(t, main, "worktree", "add", "-b", "fix/tax", side)
	for _, dir := range []string{filepath.Join(main, "src"), plain} {
		if err := os.Mkdir(dir, 0o700); err != nil {
			t.Fatal(err)
		}
	}
	for dir, want := range map[string][2]string{
		main: {main, "trunk"}, filepath.Join(main, "src"): {main, "trunk"}, side: {main, "fix/tax"}, plain: {plain, ""},
	} {
		if got := [2]string{Root(dir), Branch(dir)}; got != want {
			t.Errorf("%s is %q, want %q", dir, got, want)
		}
	}
}

func TestNameFromTextIsFitForAnAgentAndABranch(t *testing.T) {
	for text, want := range map[string]string{
		"Please fix the flaky tests in CI":        "fix-flaky-tests",
		"Don't log\r\npasswords":                  "dont-log-passwords",
		"review https://example.com/shop/pull/12": "review-12",
		"internationalization reconciliation":     "internationalization",
		"fix/123-login":                           "123-login",
		"-x..lock @{1} $(y)":                      "x-lock-1",
		"Исправь тесты":                           "исправь-тесты",
		"परीक्षण ठीक करें":                        "परीक्षण-ठीक-करें",
		"カートの合計金額が正しくないので直してください":                 "カートの合計金額が正しく",
		"a\u202eb\u3164 \xff\u0301c ❤\ufe0f":      "b-c",
		strings.Repeat("x", 1<<20):                strings.Repeat("x", 24),
		"🎉 ?! /// ...":                            "",
		"":                                        "",
	} {
		got := NameFromText(text, 24)
		if got != want {
			t.Errorf("%.40q gives %q, want %q", text, got, want)
		}
		if err := CheckName(got, func(string) bool { return false }); got != "" && err != nil {
			t.Error(err)
		}
		git(t, t.TempDir(), "check-ref-format", "refs/heads/conduit/"+FreeName(got, func(string) bool { return false }))
	}
}

func TestNames(t *testing.T) {
	free := func(string) bool { return false }
	for name, good := range map[string]bool{
		"api": true, "büro_2.1": true, "": false, "-f": false, "..": false, "a/b": false, "a b": false,
		"\x1b[2J": false, strings.Repeat("x", maxName+1): false,
	} {
		if err := CheckName(name, free); (err == nil) != good {
			t.Errorf("%q: %v", name, err)
		}
	}
	long := strings.Repeat("x", maxName)
	for base, want := range map[string]string{"My App": "My-App", ".dotfiles": "dotfiles", "api": "api-2", long: long[2:] + "-2"} {
		if got := FreeName(base, func(name string) bool { return name == "api" || name == long }); got != want {
			t.Errorf("FreeName(%q) = %q, want %q", base, got, want)
		}
	}
}
