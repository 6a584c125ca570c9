package cli

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"conduit/cli/remote"
)

// binaryFor returns this release's binary for a platform. With no dist directory given, it is
// this program, or else from the dist/ of the clone whose bin/ this program is in. The current
// directory is not searched, since an agent may have written to it.
func binaryFor(p remote.Platform, dist string) ([]byte, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	if dist == "" && p == (remote.Platform{OS: runtime.GOOS, Arch: runtime.GOARCH}) {
		return os.ReadFile(self)
	}
	dist = cmp.Or(dist, filepath.Join(self, "..", "..", "dist"))
	binary, err := readDist(dist, fmt.Sprintf("conduit-%s-%s-%s", Version(), p.OS, p.Arch))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("it is %s: %w; run `make dist TARGETS=%[1]s` in this release's source, and name that directory with --dist", p, err)
	}
	return binary, err
}

// readDist returns the binary in an archive of `make dist`, which must match SHA256SUMS.
func readDist(dir, name string) ([]byte, error) {
	file := name + ".tar.gz"
	archive, err := os.ReadFile(filepath.Join(dir, file))
	if err != nil {
		return nil, err
	}
	sums, err := os.ReadFile(filepath.Join(dir, "SHA256SUMS"))
	if err != nil {
		return nil, err
	}
	if !bytes.Contains(sums, fmt.Appendf(nil, "%x  %s", sha256.Sum256(archive), file)) {
		return nil, fmt.Errorf("%s does not match the SHA256SUMS in %s", file, dir)
	}
	unzipped, err := gzip.NewReader(bytes.NewReader(archive))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	for files := tar.NewReader(unzipped); ; {
		header, err := files.Next()
		if err != nil {
			return nil, fmt.Errorf("look for bin/conduit in %s: %w", file, err)
		}
		if header.Name == name+"/bin/conduit" {
			return io.ReadAll(files)
		}
	}
}
