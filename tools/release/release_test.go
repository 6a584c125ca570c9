package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"conduit/cli"
)

func TestManPageHasEveryCommandAndTheKeys(t *testing.T) {
	page, err := release{version: "v1.2.3"}.manPage()
	if err != nil {
		t.Fatal(err)
	}
	want := []string{`ctrl+b or ctrl+space`, "\\fBd\\fR\ndetach", `\fB\-\-host MACHINE\fR`}
	for _, c := range cli.Documented(cli.Tree())[1:] {
		want = append(want, `\fB`+roff(cli.Synopsis(c))+`\fR`)
	}
	for _, text := range want {
		if !strings.Contains(string(page), text) {
			t.Errorf("the page lacks %q", text)
		}
	}
}

func TestHelpTextIsNeverARoffRequest(t *testing.T) {
	got := prose(".conduit holds \\n\n\n'run `a --b`' ‹")
	if want := "\\&.conduit holds \\en\n.sp\n" + `\(aqrun \fBa \-\-b\fR\(aq \[u2039]`; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestPackageVersionsSortInReleaseOrder(t *testing.T) {
	if _, err := exec.LookPath("dpkg"); err != nil {
		t.Skip("skipped: dpkg is not installed")
	}
	made := []string{
		"v0.0.0-20260101000000-ffffffffffff", "v0.0.0-20260102000000-000000000000", "v1.0.0-rc1", "v1.0.0-rc1-2-gabc1234",
		"v1.0.0", "v1.0.0-9-gfff1234", "v1.0.0-10-g0001234", "v1.0.0-10-g0001234+dirty", "v1.0.1",
	}
	for i := range len(made) - 1 {
		old, next := packageVersion(made[i]), packageVersion(made[i+1])
		if out, err := exec.Command("dpkg", "--compare-versions", old, "lt", next).CombinedOutput(); err != nil || len(out) > 0 {
			t.Errorf("%s is not before %s: %s", old, next, out)
		}
	}
}

func TestInstallerLeavesTheOriginalConductorBoardAlone(t *testing.T) {
	for place, linked := range map[string]bool{"nowhere": true, "prefix/bin": false, "npm": false} {
		dir := t.TempDir()
		files := tree{"archive/install.sh": installer, place + "/conductor-board": []byte("original")}
		for _, name := range []string{
			binaryPath, manPath, zshPath, docDir + "README.md", docDir + "CHANGELOG.md",
			"share/bash-completion/completions/conduit", "share/fish/vendor_completions.d/conduit.fish",
		} {
			files["archive/"+name] = []byte("ours")
		}
		original := filepath.Join(dir, place, "conductor-board")
		if err := files.writeTo(dir); err != nil {
			t.Fatal(err)
		}
		if err := os.Chmod(original, 0o755); err != nil {
			t.Fatal(err)
		}
		for _, verb := range []string{"install", "uninstall"} {
			cmd := exec.Command("sh", dir+"/archive/install.sh", verb)
			cmd.Env = []string{"PREFIX=" + dir + "/prefix", "PATH=/usr/bin:/bin:" + dir + "/npm"}
			if out, err := cmd.CombinedOutput(); err != nil {
				t.Fatalf("%s: %v\n%s", verb, err, out)
			}
			_, err := os.Stat(dir + "/prefix/" + docDir + "CHANGELOG.md")
			if (err == nil) != (verb == "install") {
				t.Errorf("after %s, the changelog gives %v", verb, err)
			}
			to, _ := os.Readlink(dir + "/prefix/bin/conductor-board")
			if kept, _ := os.ReadFile(original); string(kept) != "original" || (to == "conduit") != (linked && verb == "install") {
				t.Errorf("after %s, with the original in %s: it holds %q, and the link is to %q", verb, place, kept, to)
			}
		}
	}
}
