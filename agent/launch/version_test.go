package launch

import (
	"os"
	"path/filepath"
	"testing"

	"conduit/agent/adapter"
)

var versioned = adapter.Kind{Install: "npm install -g @acme/toy", Versions: adapter.Versions{Oldest: "1.0.0"}}

func writeExecutable(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
		t.Fatal(err)
	}
}

func TestVersionIsAskedOnlyWhenItCannotBeKnown(t *testing.T) {
	dir := t.TempDir()
	program := filepath.Join(dir, "bin", "toy")
	install := func(version string) {
		writeExecutable(t, program, "#!/bin/sh\nprintf x >>\"$0.runs\"\necho toy "+version+"\n")
	}
	var cache versionCache
	want := func(version adapter.Version, runs int) {
		t.Helper()
		got := cache.of(versioned, program, nil)
		marks, _ := os.ReadFile(program + ".runs")
		if got != version || len(marks) != runs {
			t.Errorf("the version is %q after %d runs, want %q after %d", got, len(marks), version, runs)
		}
	}
	install("1.2.3")
	want("1.2.3", 1)
	want("1.2.3", 1)
	install("1.20.0")
	want("1.20.0", 2)
	writeExecutable(t, dir+"/package.json", `{"name": "another", "version": "9.9.9"}`)
	want("1.20.0", 2)
	install("2.0.0")
	writeExecutable(t, dir+"/package.json", `{"name": "@acme/toy", "version": "2.0.0"}`)
	want("2.0.0", 2)
}

func TestVersionOfAProgramThatHangsIsUnknown(t *testing.T) {
	program := filepath.Join(t.TempDir(), "toy")
	writeExecutable(t, program, "#!/bin/sh\necho 0.1.0\n/bin/sleep 3600\n")
	if got := new(versionCache).of(versioned, program, nil); got != "" {
		t.Errorf("the version is %q", got)
	}
}
