package rules

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// describe shows a call as: directory, arguments (? unknown, ~ glob), traits.
func describe(c Call) string {
	parts := []string{c.Dir + ":"}
	for _, arg := range c.Args {
		switch {
		case !arg.Known:
			parts = append(parts, "?"+arg.Value)
		case arg.Glob:
			parts = append(parts, "~"+arg.Value)
		default:
			parts = append(parts, arg.Value)
		}
	}
	if c.Remote {
		parts = append(parts, "(remote)")
	}
	if c.Open {
		parts = append(parts, "(open)")
	}
	return strings.Join(parts, " ")
}

// Previews and undo act on these, so a word or directory is known only if it is certain.
func TestMatchesSayWhatWouldRunAndWhere(t *testing.T) {
	for command, want := range map[string]string{
		`sudo -u me rm -rf 'a b' c\ d "*" *.o ~/x`:                  "/p: rm -rf a b c d * ~*.o /h/x",
		"cd web && rm -rf dist; (cd ..; rm -r a); rm -r b":          "/p/web: rm -rf dist | /p: rm -r a | /p/web: rm -r b",
		`cd "$x" && rm -rf a`:                                       ": rm -rf a",
		"if true; then cd web; fi; rm -rf a":                        ": rm -rf a",
		"cd web || exit; rm -rf a":                                  "/p/web: rm -rf a",
		"cd web | cat; rm -rf a":                                    "/p: rm -rf a",
		"env -C web rm -rf a; rm -rf b":                             "/p/web: rm -rf a | /p: rm -rf b",
		`d="a b"; rm -rf $d "$d" $e`:                                "/p: rm -rf a b a b ?$e",
		`d=/tmp/a; [ -d x ] || d=src; rm -rf $d`:                    "/p: rm -rf ?$d",
		`d=/tmp/a; sh -c 'rm -rf $d/'`:                              "/p: rm -rf ?$d/",
		`export d=a; sh -c 'rm -rf $d $1' _ b`:                      "/p: rm -rf a b",
		"for d in a b; do rm -r $d/{x,y}; done":                     "/p: rm -r a/x a/y | /p: rm -r b/x b/y",
		`f() { rm -rf "$@"; f; }; f a b`:                            "/p: rm -rf a b",
		"ls | xargs -I% sh -c 'rm -rf %/a'":                         "/p: rm -rf ?%/a (open)",
		"echo a b | xargs rm -rf":                                   "/p: rm -rf a b (open)",
		"ssh host 'cd /srv && rm -rf ~/a'":                          "/srv: rm -rf ?$HOME/a (remote)",
		"echo $(git stash drop)":                                    "/p: git stash drop",
		"\ufeffgit reset --hard\r\ngit clean -f\r\n":                "/p: git reset --hard | /p: git clean -f",
		"if then git reset --hard":                                  ": git reset --hard",
		`$(which rm) -rf a`:                                         "/p: ?rm -rf a",
		"echo cm0gLXJmIGE= | base64 -d | sh":                        "/p: rm -rf a",
		"cat > x.sh <<'E'\nrm -rf $1\nE\nchmod +x x.sh; ./x.sh old": "/p: rm -rf old",
	} {
		var got []string
		for _, m := range Judge(command, Place{Dir: "/p", Project: "/p", Home: "/h"}).Matches {
			got = append(got, describe(m.Call))
		}
		if got := strings.Join(got, " | "); got != want {
			t.Errorf("%q\n got %s\nwant %s", command, got, want)
		}
	}
}

func TestCalls(t *testing.T) {
	calls, err := Calls("make test && STAGE=prod sudo make deploy", place)
	if err != nil || len(calls) != 2 {
		t.Fatalf("got %v, %v", calls, err)
	}
	c := calls[1]
	got := fmt.Sprint(c.Text, "|", c.Program(), "|", c.Env[0].Value, "|", c.Via[0][0].Value)
	if want := "STAGE=prod sudo make deploy|make|STAGE=prod|sudo"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if _, err := Calls("echo 'open", place); err == nil {
		t.Error("no error for a command that does not parse")
	}
}

func TestProjectInTheTemporaryDirectory(t *testing.T) {
	at := Place{Dir: "/tmp/work/shop", Project: "/tmp/work/shop"}
	for command, want := range map[string]Action{
		"rm -rf build":                 Hold,
		"rm -rf /tmp/work/shop/build":  Hold,
		"rm -rf /tmp/work":             Hold,
		"rm -rf /tmp/*":                Hold,
		"rm -rf /tmp/$name":            Hold,
		"rm -rf $TMPDIR/work":          Hold,
		"rm -rf ../other":              Hold,
		"cd /tmp/other; rm -rf *":      Hold, // the cd may fail
		"cd /tmp/other && rm -rf *":    Pass,
		"rm -rf /tmp/work/shop-2":      Pass,
		"rm -rf /tmp/run-*":            Pass,
		"rm -rf $PWD/web/node_modules": Pass,
	} {
		if got := Judge(command, at).Action; got != want {
			t.Errorf("%q: got %s, want %s", command, got, want)
		}
	}
	inCache := Place{Dir: "/h/.cache/shop", Project: "/h/.cache/shop"}
	if Judge("rm -rf /h/.cache/shop/src", inCache).Action != Hold || Judge("rm -rf /h/.cache", inCache).Action != Hold {
		t.Error("a project that lives in a cache was taken for one")
	}
}

func TestLimits(t *testing.T) {
	for _, tc := range []struct{ command, want string }{
		{"echo " + strings.Repeat("a", MaxSize), "limit.size"},
		{"a=12345678;" + strings.Repeat("a=$a$a;", 40), "limit.size"},
		{strings.Repeat("( ", 100) + "ls" + strings.Repeat(" )", 100), "limit.nesting"},
		{strings.Repeat("$(", MaxSize/2), "limit.nesting"},
		{strings.Repeat("sudo ", 100) + "ls", "limit.nesting"},
		{`x='eval $x'; eval $x`, "limit.nesting"},
		{"echo " + strings.Repeat("{a,b}", 30), "limit.steps"},
		{strings.Repeat("for i in 1 2 3 4 5 6 7 8; do ", 9) + "ls" + strings.Repeat("; done", 9), "limit.steps"},
		{strings.Repeat("true && ", 1000) + "ls", ""},
		{"for i in {1..100000}; do echo $i; done", ""},
		{"cat > big.txt <<EOF\n" + strings.Repeat("some (text)\n", 20_000) + "EOF", ""},
	} {
		if got := Judge(tc.command, place).Rule; got != tc.want {
			t.Errorf("%.40q: got %q, want %q", tc.command, got, tc.want)
		}
	}
}

func TestJudgeSQL(t *testing.T) {
	for sql, want := range map[string]string{
		"SELECT 1; /* x */ drop\ntable a; SELECT 2":               "/* x */ drop\ntable a;",
		"WITH d AS (DELETE FROM a RETURNING *) SELECT 1 WHERE x":  "WITH d AS (DELETE FROM a RETURNING *) SELECT 1 WHERE x",
		`SELECT 'it\'s'; TRUNCATE a`:                              "TRUNCATE a",
		"USE shop\nGO\nDELETE FROM a":                             "DELETE FROM a",
		"SELECT 'it''s; DROP TABLE a'":                            "",
		`SELECT "drop table" FROM a`:                              "",
		"CREATE FUNCTION f() AS $$ SELECT 1; DELETE FROM a; $$":   "",
		"WITH old AS (SELECT 1) DELETE FROM a WHERE id IN (1, 2)": "",
		"ALTER TABLE a ADD FOREIGN KEY (b) ON DELETE CASCADE":     "",
	} {
		if got := JudgeSQL(sql).Part; got != want {
			t.Errorf("%q: held %q, want %q", sql, got, want)
		}
	}
}

func TestJudgeWrite(t *testing.T) {
	root := t.TempDir()
	for _, dir := range []string{"config", "shop", "dotfiles"} {
		if err := os.Mkdir(filepath.Join(root, dir), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	for link, to := range map[string]string{
		"shop/settings": "../config", "shop/dangling": ".conduit/policy.toml", "shop/loop": "loop",
		"config/config.toml": "../dotfiles/conduit.toml",
	} {
		if err := os.Symlink(to, filepath.Join(root, link)); err != nil {
			t.Fatal(err)
		}
	}
	at := Place{Dir: root + "/shop", Home: root, Protected: []string{root + "/config"}}
	for path, want := range map[string]Action{
		".conduit/policy.toml": Hold, "/other/.conduit/policy.toml": Hold, "~/config/new": Hold, "../config/a": Hold,
		"settings/new/file": Hold, "settings/../config/a": Hold, "dangling": Hold, "../dotfiles/conduit.toml": Hold,
		"main.go": Pass, "../config-2/a": Pass, ".conduit/notes.md": Pass, "loop": Pass,
	} {
		if got := JudgeWrite(path, at).Action; got != want {
			t.Errorf("%s: got %s, want %s", path, got, want)
		}
	}
}
