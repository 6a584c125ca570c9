package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"conduit/cli"
)

// release is what all targets have in common.
type release struct {
	version string
	// date is that of every file.
	date time.Time
}

// newRelease takes the version that this program was itself built with.
func newRelease() (release, error) {
	r := release{version: cli.Version()}
	if epoch := os.Getenv("SOURCE_DATE_EPOCH"); epoch != "" {
		seconds, err := strconv.ParseInt(epoch, 10, 64)
		if err != nil {
			return r, fmt.Errorf("SOURCE_DATE_EPOCH is %q, and not a number of seconds", epoch)
		}
		r.date = time.Unix(seconds, 0).UTC()
		return r, nil
	}
	// In a tree from git archive, every file has the commit's time.
	module, err := os.Stat("go.mod")
	if err != nil {
		return r, err
	}
	r.date = module.ModTime().UTC().Truncate(time.Second)
	return r, nil
}

// The places of the files that a package moves, under a prefix.
const (
	binaryPath = "bin/conduit"
	manPath    = "share/man/man1/conduit.1"
	zshPath    = "share/zsh/site-functions/_conduit"
	docDir     = "share/doc/conduit/"
)

// share returns the man page, the completions, the manual and the licences.
// install.sh lists the same places.
func (r release) share(t target) (tree, error) {
	var bash, zsh, fish bytes.Buffer
	root := cli.Tree()
	page, manErr := r.manPage()
	licences, licenceErr := t.licences()
	err := errors.Join(manErr, licenceErr, root.GenBashCompletionV2(&bash, true), root.GenZshCompletion(&zsh), root.GenFishCompletion(&fish, true))
	if err != nil {
		return nil, err
	}
	files := tree{
		manPath: page,
		zshPath: zsh.Bytes(),

		"share/bash-completion/completions/conduit":    bash.Bytes(),
		"share/fish/vendor_completions.d/conduit.fish": fish.Bytes(),
		docDir + "THIRD-PARTY-LICENSES":                licences,
	}
	for _, pattern := range []string{"README.md", "CHANGELOG.md", "LICENSE*", "docs/*.*"} {
		paths, _ := filepath.Glob(pattern) // the patterns are well formed
		for _, path := range paths {
			files[docDir+path], err = os.ReadFile(path)
			if err != nil {
				return nil, err
			}
		}
	}
	return files, nil
}

// target is a system and a processor, in Go's words.
type target struct{ os, arch string }

// goTool runs the go command for t, and returns what it printed. The processor
// levels are the lowest, whatever the builder has set.
func (t target) goTool(args ...string) ([]byte, error) {
	cmd := exec.Command("go", args...)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+t.os, "GOARCH="+t.arch, "GOAMD64=v1", "GOARM64=v8.0")
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("go %s for %s/%s: %w", args[0], t.os, t.arch, err)
	}
	return out, nil
}

func (r release) binary(t target) ([]byte, error) {
	scratch, err := os.MkdirTemp("", "conduit-release-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	path := filepath.Join(scratch, "conduit")
	if _, err := t.goTool("build", "-trimpath", "-buildvcs=false", "-ldflags", "-s -w -X conduit/cli.version="+r.version, "-o", path, "."); err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}
