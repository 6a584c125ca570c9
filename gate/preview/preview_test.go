package preview

import (
	"context"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"conduit/gate/rules"
	"conduit/internal/api"
	"conduit/workspace/history"
	"conduit/workspace/history/historytest"
	"conduit/workspace/history/turn"
)

// checkout is a scratch repository with historytest.Work in it.
type checkout struct{ *historytest.Checkout }

func newCheckout(t *testing.T, setUp string) checkout {
	t.Helper()
	t.Parallel()
	return checkout{historytest.NewCheckout(t, historytest.Work+setUp)}
}

func (c checkout) place() rules.Place {
	return rules.Place{Dir: c.Dir, Home: c.Home, Protected: c.Paths.Protected()}
}

// previews checks a command's preview and its promise, which are read as one text.
func (c checkout) previews(command string, parts ...string) Damage {
	c.Helper()
	damage := Of(c.Context(), command, c.place(), c.Env)
	text := damage.Text + "\nUndo " + string(damage.Promise(true))
	for _, part := range parts {
		if !strings.Contains(text, part) {
			c.Errorf("the preview of %s lacks %q:\n%s", command, part, text)
		}
	}
	if strings.Contains(text, "hunter") {
		c.Errorf("the preview of %s shows a password:\n%s", command, text)
	}
	return damage
}

// approve saves a command and runs it. Its hook may report its end.
func (c checkout) approve(command string, reportsEnd bool, parts ...string) {
	c.Helper()
	const repository = "cksum .git/index; git for-each-ref; git stash list; git count-objects"
	before := c.Run(repository)
	damage := c.previews(command, append(parts, "Undo Yes")...)
	recorder := c.Recorder("alice")
	recorder.Called(turn.Call{Key: "k", ID: "k"})
	lacking, err := recorder.Save(c.Context(), history.Command{About: api.Saved{ID: "1", Dir: c.Dir, Command: command}, Key: "k", Scope: damage.Scope})
	if after := c.Run(repository); err != nil || lacking != "" || after != before {
		c.Fatalf("saving: %v, lacking %q, and the repository went from\n%s to\n%s", err, lacking, before, after)
	}
	c.Run(command)
	if reportsEnd {
		recorder.Finished(c.Context(), history.Result{ID: "k"})
	}
}

func (c checkout) undo() api.Restored {
	c.Helper()
	restored, err := c.History.Undo(c.Context(), "1", false)
	if err != nil || len(restored.Skipped) > 0 {
		c.Fatal(err, restored.Skipped)
	}
	return restored
}

// The real command runs, so whatever the preview overlooks is missed afterwards.
func TestWhatIsPreviewedIsWhatIsLostAndComesBack(t *testing.T) {
	const otherBranch = "git stash -q; git switch -qc other; mkdir -p new/deep; echo x >new/deep/f; echo x >taken; echo 2 >>src/clean.go; " +
		"git add new taken src/clean.go; git commit -qm Other; git switch -q main; git stash pop -q; "
	for _, test := range []struct{ setUp, command, preview string }{
		{"", "rm -rf src", "9 files, 52 B; 7 exist nowhere else\n2 modified, 4 untracked, 1 ignored: src/edited.go, src/lib/run.sh, src/-odd na ↵ me* and 4 more"},
		{"", "cd src && rm -r {lib,drafts} *.go", "6 files"},
		{"touch src/.hidden", "rm -rf src/*", "9 files"},
		{"", "rm -f src/*.go", "2 files"},
		{"", "rm -rf src/clean.go src/link missing", "2 files, 6 B; all are committed"},
		{"mkdir 'src/[id]'; touch 'src/[id]/page'", `rm -rf "src/[id]"/*`, "1 file, 0 B; 1 exists"},
		{"ln -s src alias", "rm -rf alias", "1 file, 0 B"},
		{"ln -s src/lib alias", "rm -rf alias/../drafts", "3 files"},
		{"mkfifo src/pipe", "rm -rf src/pipe src/lib && rm src/edited.go", "3 files"},
		{"git update-index --assume-unchanged src/clean.go; echo x >src/clean.go", "rm -r src/clean.go", "1 modified"},
		{"mkdir ../loose; touch ../loose/a", "rm -r ../loose src/link", "1 outside git"},
		{"mkdir -p ../.git ../loose; touch ../loose/a", "rm -r src/link ../loose", "1 outside git"},
		{"", `find src -type f \( -name '*.md' -o -iname '*.GO' \) ! -name 'clean*' -delete`, "3 files"},
		{"", "find . -name .git -prune -o -name drafts -exec rm -rf {} +", "3 files"},
		{"", "find src -maxdepth 1 -mtime +30 -delete", "1 file"},
		{"", "git clean -fd", "4 files, 25 B; 4 exist nowhere else\n4 untracked"},
		{"", "git clean -f", "1 file"},
		{"", "git clean -fdx -e '*.md'", "3 files"},
		{"", "git -C src clean -fX", "1 ignored: src/local.env"},
		{"touch src/drafts/a.env", "git clean -fX", "2 ignored"},
		{"touch src/drafts/a.env", "git clean -fd", "4 files"},
		{"", "cd src/drafts && git clean -fd", "3 files"},
		{"", "git clean -f src/drafts", "3 files"},
		{"", "git reset --hard", "Loses uncommitted changes to 3 files: src/edited.go, src/gone.go, src/lib/run.sh"},
		{"git add src/drafts", "git reset --hard", "6 files"},
		{"git config core.autocrlf true; echo '* text eol=crlf' >.gitattributes", "git reset --hard", "3 files"},
		{"", "git reset --hard HEAD~1 && git clean -fdx", "Drops 1 commit from main"},
		{otherBranch + "echo mine >taken", "git reset --hard other", "4 files"},
		{otherBranch + "mkdir taken; echo mine >taken/f; echo mine >new", "git checkout -f other", "2 untracked: new, taken/f"},
		{otherBranch, "git checkout other -- src/clean.go new", "No uncommitted changes"},
		{"", "cd src && git checkout -- '*.go'", "2 files: src/edited.go, src/gone.go"},
		{"", "git checkout .", "3 files"},
		{"", "git checkout src", "3 files"},
		{"", "git -c alias.x=reset x --hard", "3 files"},
		{otherBranch, "git checkout -f -B other main", "Drops 1 commit from other"},
		{otherBranch, "git switch -C other", "Drops 1 commit from other"},
		{otherBranch, "git branch -f other main", "Drops 1 commit from other"},
		{"git init -q ../lib; echo a >../lib/.a; git -C ../lib add .a; git -C ../lib commit -qm L; git -c protocol.file.allow=always submodule add -q ../lib; git commit -qm Lib; echo x >lib/.a", "git submodule update --force", "1 file: lib/.a"},
		{"git add src/edited.go", "git restore src", "2 files"},
		{"git add src/edited.go", "git restore -SW src", "3 files"},
		{"", "git restore --source HEAD~1 src", "3 files"},
		{"", "git rm -rf src/lib", "1 modified"},
		{"echo .env >>.gitignore; echo K=1 >.env", "git reset --hard && git clean -fd", "Unsure: the command first changes a .gitignore"},
		{"git add -A", "git restore --staged . && git restore .", "Unsure: counted before the git restore"},
		{"", "cd build; rm -rf *", "10 files"},
		{"echo data >>.gitignore; mkdir -p data/tool; echo db >data/app.db; touch data/tool/x", "git clean -fdX -- data/tool", "data/"},
		{"git init -q ../lib; git -C ../lib commit -q --allow-empty -m L; git -c protocol.file.allow=always submodule add -q ../lib; git commit -qm Lib; echo x >lib/edit", "git rm -rf lib", "lib/edit"},
		{"mkdir d; echo f >d/f; echo q >q; echo r >r", "rm -rf d && cp r q", "1 file"},
		{"mkdir d; echo f >d/f", ": > d/f; rm -rf d", "1 file"},
		{"echo dist >>.gitignore; mkdir dist; echo built >dist/app", "git clean -fdx", "only while there is room"},
		{"mkdir ../loose; echo a >../loose/a", "mv ../loose/a src; rm -rf src", "Unsure: counted before the mv"},
		{"git clone -q . ../other; echo x >../other/README.md", "git -C ../other reset --hard", "other/README.md"},
		{"", "cd .. && rm -rf shop", "Deletes the repository"},
	} {
		t.Run(test.command, func(t *testing.T) {
			c := newCheckout(t, test.setUp)
			before := c.State()
			c.approve(test.command, true, test.preview)
			if cmp.Equal(before, c.State()) {
				t.Fatal("the command changed nothing")
			}
			c.undo()
			if diff := cmp.Diff(before, c.State()); diff != "" {
				t.Error(diff)
			}
			if again := c.undo(); !again.ChangesNothing() {
				t.Errorf("a second undo says: %s", again.Details())
			}
		})
	}
}

func TestSmallWorkComesBackBesideBuildOutputThatIsTooLarge(t *testing.T) {
	c := newCheckout(t, "echo target >>.gitignore; mkdir target; truncate -s 2200M target/app; echo source >new.rs")
	damage := c.previews("git clean -fdx", "Undo Partly", "over the limit of 2 GB")
	lacking, err := c.Recorder("alice").Save(t.Context(), history.Command{About: api.Saved{ID: "1", Dir: c.Dir}, Scope: damage.Scope})
	c.Run("git clean -fdx")
	restored, undoErr := c.History.Undo(t.Context(), "1", false)
	if err != nil || undoErr != nil || lacking != "target/app (it is too large)" || len(restored.Skipped) != 1 || c.Run("cat new.rs") != "source\n" {
		t.Errorf("it lacks %q, and skips %v: %v, %v", lacking, restored.Skipped, err, undoErr)
	}
}

// With no word of a command's end, an undo moves no branch.
func TestHistoryComesBackAfterGitHasPrunedIt(t *testing.T) {
	for _, test := range []struct{ setUp, command, preview, check, want string }{
		{"git switch -qc spike; git commit -qam Spike; git switch -q main", "git branch -D spike", "spike has 1 commit found nowhere else", "git log -1 --format=%s spike", "Spike"},
		{"git stash -qum mine", "git stash drop", `"On main: mine", with changes to 7 files`, "git stash pop -q; cat src/drafts/plan.md", "a-draft"},
		{"git stash -qm one; git stash -qum two", "git stash clear", "one", "git stash list --format=%gs", "On main: two\nOn main: one"},
		{"", "git reset --hard HEAD~1", "Add the source", "ADVICE >/dev/null; git log -1 --format=%s", "Add the source"},
		{"echo staged >README.md; git add README.md; echo later >README.md", "git reset --hard", "README.md", "ADVICE", "staged"},
	} {
		t.Run(test.command, func(t *testing.T) {
			c := newCheckout(t, test.setUp)
			c.approve(test.command, false, test.preview)
			c.Recorder("alice").End("", "")
			c.History.Flush(t.Context())
			c.Run("rm -f .git/ORIG_HEAD; git reflog expire --expire=now --all; git gc -q --prune=now")
			_, advice, _ := strings.Cut(strings.Join(c.undo().Notes, "\n"), "`")
			advice, _, _ = strings.Cut(advice, "`")
			if got := c.Run(strings.Replace(test.check, "ADVICE", advice, 1)); got != test.want+"\n" {
				t.Errorf("%s printed %q", test.check, got)
			}
		})
	}
}

func TestAForcePushNamesTheCommitsThatItDrops(t *testing.T) {
	c := newCheckout(t, "git init -q --bare ../remote; git remote add origin ../remote; git push -qu origin main main:old; git commit -q --amend -m Reworded")
	for _, command := range []string{"git push -f", "git push origin +main", "git push --force-with-lease origin HEAD:refs/heads/main"} {
		c.previews(command, "Drops 1 commit from origin/main, as of the last fetch", "Add the source", "Undo No")
	}
	c.previews("git push origin :old", "Deletes the branch, dropping no commits from origin/old")
	c.previews("git push -f origin main:new", "Unknown: there is no branch origin/new")
	c.previews("git push -f https://me:hunter2@example.com/x main", "Unknown")
	c.previews("cd .. && rm -rf shop", "2 modified", "committed but not pushed", "with 1 commit on no remote")
}

func TestWhatCannotBeKnownIsSaid(t *testing.T) {
	c := newCheckout(t, "mkdir -p ../conduit/state")
	c.previews(`rm -rf "$dir"`, "Unknown: $dir is only known when it runs", "Undo Partly", "outside the checkout")
	c.previews(`rm -rf src/lib "$dir"`, "1 file", "Unknown", "Undo Partly")
	c.previews(`cd "$dir" && rm -rf src`, "Unknown: its directory", "Undo Partly")
	c.previews("cat list | xargs rm -rf", "Unknown: xargs", "Undo Partly")
	c.previews("ssh web rm -rf src", "Unknown: it runs on another machine", "Undo No")
	c.previews("docker exec app git reset --hard", "in a container", "Undo No")
	c.previews("find . -newer x -delete", "Unknown: what find selects with -newer", "Undo Partly")
	c.previews("rm -rf src; terraform destroy", "9 files", "Unknown", "Undo Partly")
	c.previews("terraform destroy", "Undo No")
	c.previews("GIT_DIR=x git reset --hard", "another repository", "Undo Partly")
	c.previews("ls; rm -rf missing", "Nothing is there", "Undo Nothing to save")
	c.previews("./fill.sh; rm -rf missing", "the command may first put some there", "Undo Yes")
	c.previews("cd build; rm -rf *", "Unsure: the cd to build may fail")
	c.previews("cd src/drafts && git clean -f", "Nothing is there")
	c.previews("rm -rf ~/conduit", "Undo No: it deletes")

	late, cancel := context.WithCancel(t.Context())
	cancel()
	if d := Of(late, "rm -rf src", c.place(), c.Env); !strings.HasPrefix(d.Text, "Partial") || !d.Unfinished {
		t.Errorf("with no time, the preview is %+v", d)
	}
}

func TestNoProgramOfTheRepositoryRuns(t *testing.T) {
	c := newCheckout(t, `ran="touch $HOME/ran; cat"
echo '*.go filter=a=b diff=x' >.gitattributes; echo '*.sh filter=p' >>.gitattributes
for key in filter.a=b.clean filter.p.process diff.x.textconv diff.external core.fsmonitor; do git config "$key" "$ran"; done
git config filter.p.required true
mkdir -p .git/hooks; printf '#!/bin/sh\n%s' "$ran" >.git/hooks/post-index-change; chmod +x .git/hooks/post-index-change
touch -t 202001020304 src/clean.go; chmod 644 src/lib/run.sh`)
	c.previews("rm -rf src $(touch ~/ran)", "1 modified")
	c.previews("git reset --hard; git clean -fd", "changes to 2 files")
	if exists(filepath.Join(c.Home, "ran")) {
		t.Error("a program ran")
	}
}

func TestClustersAndDatabasesAreNamedWithoutPasswords(t *testing.T) {
	c := newCheckout(t, `mkdir ~/.kube; echo 'token: [hunter2' >~/bad; cat >~/.kube/config <<END
current-context: live
contexts: [{name: live, context: {cluster: eu, namespace: shop}}, {name: dev, context: {cluster: kind}}]
clusters: [{name: eu, cluster: {server: "https://me:hunter2@eu.example.com:6443"}}]
users: [{name: me, user: {token: hunter2}}]
END`)
	c.Env = append(c.Env, "PGHOST=pg.example.com", "DATABASE_URL=postgres://me:hunter2@live.example.com/shop")
	for command, want := range map[string]string{
		"kubectl delete pods --all":                                         "Context live, cluster eu (eu.example.com:6443), namespace shop",
		"kubectl --context=dev delete pod a":                                "Context dev, cluster kind, namespace default",
		"kubectl delete -A pods -l a=b":                                     "namespace (all)",
		"HELM_NAMESPACE=web helm uninstall x --kube-context dev":            "Context dev, cluster kind, namespace web",
		"kubectl -n $ns delete pod a":                                       "Unknown: $ns",
		"kubectl config use-context dev; kubectl delete pod a":              "Unknown: the command changes the context",
		"KUBECONFIG=../bad kubectl delete pod a":                            "Unknown: ../bad cannot be read",
		"PGPASSWORD=hunter2 psql -U me shop -c 'DROP TABLE t'":              "Host pg.example.com, database shop",
		`psql "$DATABASE_URL" -c 'DROP TABLE t'`:                            "Host live.example.com, database shop",
		`psql "$OTHER" -c 'DROP TABLE t'`:                                   "Unknown",
		`psql "password='a host=hunter2' host=h dbname=d" -c 'TRUNCATE t'`:  "Host h, database d",
		"psql 'postgres://h/d?password=hunter2' -c 'DROP TABLE t'":          "Host h, database d",
		"psql postgres://hunter:2/hunter@h/d -c 'DROP TABLE t'":             "Unknown",
		"export PGHOST=$(pick); dropdb shop":                                "Unknown",
		"mysql -h db -P 3307 -uroot -phunter2 shop -e 'DROP TABLE t'":       "Host db:3307, database shop",
		"mysql -p shop -e 'DROP TABLE t'":                                   "database shop",
		"mongosh -u me -p hunter2 mongodb://m/app --eval 'db.users.drop()'": "Host m, database app",
		"redis-cli -a hunter2 -h cache -n 2 flushdb":                        "Host cache, database 2",
		"sqlite3 data/app.db 'DELETE FROM users'":                           "Database file data/app.db",
	} {
		c.previews(command, want, "Undo No")
	}
}

func TestPreviewOfAMergeAndOfAGuess(t *testing.T) {
	c := newCheckout(t, "")
	c.previews("gh pr merge -R shop/web 7 --admin", "Merges pull request 7 of shop/web, and skips", "Undo No")
	c.previews("jail rm -rf src", "Unknown: it is not known where and how jail runs this rm")
}
