package cli

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"conduit/cli/remote"
	"conduit/store"
)

func TestHostReferenceIsFollowedAndTextIsLeftAlone(t *testing.T) {
	paths := store.Under(t.TempDir())
	if err := store.WriteFile(paths.ConfigFile(), []byte("[[host]]\nname = 'box'\n[[host]]\nname = 'pod'\n")); err != nil {
		t.Fatal(err)
	}
	for line, want := range map[string]string{
		"approve box:1":                    "box: approve 1",
		"reject --reason box:1 box:1":      "box: reject --reason box:1 1",
		"send box:bob ask box:bob":         "box: send bob ask box:bob",
		"send bob box:bob":                 ": send bob box:bob",
		"rm -f pod:shop/bob":               "pod: rm -f shop/bob",
		"--project box:shop new claude":    "box: --project shop new claude",
		"diff box:bob --project=box:shop":  "box: diff bob --project=shop",
		"activity box:bob --agent box:bob": "box: activity box:bob --agent bob",
		"stop unlisted:bob":                ": stop unlisted:bob",
		"diff box:bob --project pod:shop":  "pod:shop is not on box, and a command works on one machine",
	} {
		a := &app{paths: paths, args: strings.Fields(line)}
		c, rest, err := a.root().Find(a.args)
		if err != nil {
			t.Fatal(err)
		}
		c.DisableFlagParsing = false
		if err := c.ParseFlags(rest); err != nil {
			t.Fatal(err)
		}
		err = a.followReferences(c, c.Flags().Args())
		got := a.target.value + ": " + strings.Join(a.args, " ")
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%q gave %q, want %q", line, got, want)
		}
	}
}

func TestHostBinaryComesFromACheckedArchive(t *testing.T) {
	dist := t.TempDir()
	mac := remote.Platform{OS: "darwin", Arch: "arm64"}
	if _, err := binaryFor(mac, dist); err == nil || !strings.Contains(err.Error(), "make dist TARGETS=darwin/arm64") {
		t.Errorf("with no archive: %v", err)
	}

	name := "conduit-" + Version() + "-darwin-arm64"
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	files := tar.NewWriter(zipped)
	err := files.WriteHeader(&tar.Header{Name: name + "/bin/conduit", Size: 3})
	_, written := files.Write([]byte("mac"))
	err = errors.Join(err, written, files.Close(), zipped.Close())
	sums := fmt.Appendf(nil, "%x  %s.tar.gz\n", sha256.Sum256(archive.Bytes()), name)
	path := filepath.Join(dist, name+".tar.gz")
	if err := errors.Join(err, os.WriteFile(path, archive.Bytes(), 0o600), os.WriteFile(dist+"/SHA256SUMS", sums, 0o600)); err != nil {
		t.Fatal(err)
	}
	if got, err := binaryFor(mac, dist); string(got) != "mac" {
		t.Errorf("got %q, %v", got, err)
	}

	if err := os.Truncate(path, 20); err != nil {
		t.Fatal(err)
	}
	if _, err := binaryFor(mac, dist); err == nil || !strings.Contains(err.Error(), "does not match") {
		t.Errorf("with a damaged archive: %v", err)
	}
}
