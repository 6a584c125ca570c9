// Package historytest has what the tests of previews, undo and rewind share: a checkout with
// every kind of work in it, agents that work there, and a way to compare it before and after.
package historytest

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Work is a shell script for a repository with a commit. It leaves src with nine
// files in 52 bytes: two as committed, two modified, four untracked, one ignored.
const Work = `set -e
mkdir -p src/lib
echo '*.env' >.gitignore
echo clean >src/clean.go; echo old >src/edited.go; echo run >src/lib/run.sh; echo gone >src/gone.go
ln -s clean.go src/link
git add .gitignore src; git commit -qm 'Add the source'
printf 'new\r\n\000work' >src/edited.go; chmod 750 src/lib/run.sh; rm src/gone.go
mkdir -p src/drafts/empty; chmod 710 src/drafts
echo a-draft >src/drafts/plan.md; chmod 400 src/drafts/plan.md; ln src/drafts/plan.md src/drafts/same.md
echo odd-name >"src/-odd $(printf 'na\nme')*"
ln -s ../../README.md src/drafts/outside
echo SECRET >src/local.env
touch -t 202001020304 src/edited.go src/drafts/plan.md
`

// Snapshot describes each path under dir, apart from .git: its mode, and its
// bytes or its target. With times it has their modification times too.
func Snapshot(tb testing.TB, dir string, times bool) map[string]string {
	tb.Helper()
	paths := map[string]string{}
	err := filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err != nil || path == dir {
			return err
		}
		if info.Name() == ".git" && info.IsDir() {
			return fs.SkipDir
		}
		about := info.Mode().String()
		if target, err := os.Readlink(path); err == nil {
			about += " -> " + target
		}
		if info.Mode().IsRegular() {
			var data []byte
			data, err = os.ReadFile(path)
			about += fmt.Sprintf(" %.8x", sha256.Sum256(data))
		}
		if times {
			about += " " + info.ModTime().String()
		}
		paths[strings.TrimPrefix(path, dir+"/")] = about
		return err
	})
	if err != nil {
		tb.Fatal(err)
	}
	return paths
}
