package check

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"conduit/store"
)

// conventions are tried in order. The project's own entry points come before its language's.
var conventions = []struct {
	file string
	// line, if set, must start a line of the file.
	line    string
	command string
}{
	{"Makefile", "test:", "make test"},
	{"Makefile", "check:", "make check"},
	{"justfile", "test", "just test"},
	{"go.mod", "", "go test ./..."},
	{"Cargo.toml", "", "cargo test"},
	{"uv.lock", "", "uv run pytest"},
	{"poetry.lock", "", "poetry run pytest"},
	{"pytest.ini", "", "pytest"},
	{"pyproject.toml", "", "pytest"},
	{"gradlew", "", "./gradlew test"},
	{"pom.xml", "", "mvn test"},
	{"mix.exs", "", "mix test"},
	{".rspec", "", "bundle exec rspec"},
	{"Package.swift", "", "swift test"},
}

// Suggest returns a likely check for the checkout at root, or "".
func Suggest(root string) string {
	byNpm := packageTest(root)
	for _, c := range conventions {
		text, found := read(root, c.file)
		switch {
		case found && c.line == "":
			return cmp.Or(byNpm, c.command)
		case found && strings.Contains("\n"+text, "\n"+c.line):
			return c.command
		}
	}
	return byNpm
}

// packageTest returns the command that runs the test script of a package.json, or "".
func packageTest(root string) string {
	var manifest struct{ Scripts struct{ Test string } }
	text, _ := read(root, "package.json")
	err := json.Unmarshal([]byte(text), &manifest)
	if test := manifest.Scripts.Test; err != nil || test == "" || strings.Contains(test, "no test specified") {
		return ""
	}
	managers := []struct{ lock, command string }{{"pnpm-lock.yaml", "pnpm test"}, {"yarn.lock", "yarn test"}, {"bun.lock", "bun run test"}}
	for _, manager := range managers {
		if _, err := os.Stat(filepath.Join(root, manager.lock)); err == nil {
			return manager.command
		}
	}
	return "npm test"
}

// read reads nothing that could block, such as a pipe.
func read(root, name string) (text string, found bool) {
	path := filepath.Join(root, name)
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return "", false
	}
	content, err := store.ReadText(path)
	return string(content), err == nil
}
