package rules

import (
	"os"
	"path/filepath"
	"testing"
)

func wantActions(t *testing.T, at Place, want Action, commands ...string) {
	t.Helper()
	for _, command := range commands {
		if v := Judge(command, at); v.Action != want {
			t.Errorf("%q: got %s %s, want %s", command, v.Action, v.Rule, want)
		}
	}
}

// folderWith makes a project of files, by their paths in it.
func folderWith(t *testing.T, files map[string]string) Place {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return Place{Dir: dir, Project: dir}
}

func TestWrappersHideNoCommand(t *testing.T) {
	wantActions(t, place, Hold,
		"rtk git reset --hard", "rtk proxy rm -rf src", "rtk -v dropdb shop", "nix develop .#ci -c terraform destroy",
		"npx dotenv-cli -e .env -- prisma migrate reset", "tmux send-keys -t w 'git reset --hard' Enter",
		"tmux send-keys C-c rm Space -rf Space src C-m", `screen -S a -X stuff 'git clean -fd\n'`,
		"env -S 'rm -rf' src", "env -S rm -rf src", "env -S'-i A=1 rm -rf src'", "time -- rm -rf src", "time -p -- git clean -f | cat",
		"time -v rm -rf src", `node -pe "fs.rmSync('a', {recursive: true})"`, `node -p -e "fs.rmSync('a', {recursive: true})"`,
		`awk 'BEGIN { system("git reset --hard") }'`, `ls | awk '{ system("rm -rf " $1) }'`, `awk '{ print "rm -rf", $1 | "sh" }' list`,
		`gawk -v a=1 '{ system(sprintf("rm -r %s", $1)) }'`, `awk 'BEGIN { "git stash drop" | getline x }'`,
		"git -c alias.x=reset x --hard", "git -c 'alias.x=!rm -rf' x src", "git -c alias.a=b -c alias.b=clean a -f",
		"git -c alias.reset=status reset --hard",
		`pwsh -Command 'remove-item -rec -Force .\src'`, `pwsh -c 'Get-ChildItem | ri -Recurse'`, `pwsh -c 'git reset --hard'`)
	wantActions(t, place, Pass,
		"rtk git status", "rtk grep rm -rf src", "nix develop -c make", "tmux send-keys 'echo git reset --hard' Enter",
		`awk '{ print "rm -rf " $1 }'`, `awk '{ system("ls " $1) }'`, "git -c alias.x=reset status --hard",
		"git -c alias.x=x x", `pwsh -c 'Remove-Item -Recurse -WhatIf src'`, `pwsh -c 'rm -Force a.txt'`, `pwsh -c 'del -r .\node_modules'`)
}

func TestUnknownWrapperHidesNoCommand(t *testing.T) {
	wantActions(t, place, Hold,
		"with-env prod terraform destroy", "./retry.sh -n 3 git push --force", "sandbox --net sudo rm -rf src", "vault-run -- dropdb shop",
		"jail sh -c 'git clean -fd'", "nodemon --exec 'prisma migrate reset'", "outer inner psql -c 'DROP TABLE a'",
		"python3 retry.py kubectl delete ns a", "python3 -m retry kubectl delete ns a")
	wantActions(t, place, Pass,
		"with-env prod terraform plan", "with-env echo git reset --hard", "with-env git log -S rm -r src", "echo rm -rf src", "man git reset --hard",
		"notes new 'git reset --hard'", "pkgtool get rimraf wipe bfg", "servicectl shutdown now", "tool render delete a", "ag rm -r src",
		"conduit explain git reset --hard", "./conduit-dev explain git reset --hard", "jail rm -rf node_modules", "mkdir terraform destroy")
	if m := Judge("jail rm -rf dist", place).Matches; len(m) != 1 || !m[0].Call.Guessed {
		t.Errorf("got %+v, want one guessed call", m)
	}
}

func TestValueOfAFlagIsNoFlag(t *testing.T) {
	wantActions(t, place, Pass,
		"git switch -cfeature", "git checkout -bfeature", "git push -oforce", "find . -name -delete -print",
		`find . -exec echo -delete \;`, "crontab -uroot -l", "git restore --staged --pathspec-from-file=x", "npm run release-it -- -d")
	wantActions(t, place, Hold,
		"git switch -fcfeature", "git checkout -fb fix/a", "git clean -f -enotes", "git clean -f -e -n", "git restore -sSTABLE a",
		"git restore -- --staged", "git restore --pathspec-from-file=x", "git clean -f -- -n", "cargo publish -pname", "find . -name -a -delete")
}

func TestWrittenFileIsReadInItsOwnLanguage(t *testing.T) {
	written := func(name, text, run string) string { return "cat > " + name + " <<'E'\n" + text + "\nE\n" + run }
	wantActions(t, place, Pass,
		written("/tmp/a.go", "package main\nfunc main() { println(\"git reset --hard\") }", "go run /tmp/a.go"),
		written("a", "#!/usr/bin/env python3\nprint('git reset --hard')", "./a"),
		written("a.py", "print('git reset --hard')", "uv run ./a.py"))
	wantActions(t, place, Hold,
		written("a", "#!/usr/bin/env python3\nimport shutil\nshutil.rmtree('src')", "./a"),
		written("a.py", "#!/bin/sh -e\ngit reset --hard", "./a.py"),
		written("a", "git reset --hard", "./a"))
}

func TestCheckoutLooksAtPathsAndRefs(t *testing.T) {
	at := folderWith(t, map[string]string{
		".git/HEAD": "ref: refs/heads/main\n", ".git/refs/heads/main": "1\n", ".git/refs/heads/web": "1\n", ".git/refs/heads/docs/new": "1\n",
		".git/packed-refs": "# pack-refs\n1 refs/heads/tests/add-e2e\n1 refs/tags/v1\n",
		"docs/a":           "", "schema.prisma": "", "web/page": "", "tests/add-e2e": "", "v1": "",
	})
	wantActions(t, at, Hold,
		"git checkout docs", "git checkout schema.prisma", "git -C web checkout page", "cd web && git checkout page", "git checkout '*.md'",
		"git checkout -B web main", "git switch -C web", "git branch -f tests/add-e2e", "git branch -M web", "ssh box git checkout main.go")
	wantActions(t, at, Pass,
		"git checkout tests/add-e2e", "git checkout web", "git checkout v1", "git checkout src/not-fetched", "git checkout page", "git checkout docs --",
		"git checkout -B new main", "git checkout -B main", "git branch -M main", "git branch -f new")
	if command, _ := JudgeLine("$ git checkout docs", at); command != "" {
		t.Errorf("a line of a screen was judged by the disk: %s", command)
	}
}
