package history

import (
	"bytes"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

func sameBytes(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	if errA != nil || errB != nil || first.Size() != second.Size() {
		return false
	}
	if os.SameFile(first, second) {
		return true
	}
	sum := digest(sha256.New(), a)
	return sum != nil && bytes.Equal(sum, digest(sha256.New(), b))
}

// digest adds a file to h and returns the sum, or nil if it cannot be read.
func digest(h hash.Hash, path string) []byte {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	if _, err := io.Copy(h, file); err != nil {
		return nil
	}
	return h.Sum(nil)
}

// holdsBlob reports whether path is what git writes for a blob, so that
// replacing it loses nothing.
func holdsBlob(ctx context.Context, path, blob string) bool {
	info, err := os.Lstat(path)
	if err != nil || blob == "" {
		return false
	}
	h := sha1.New()
	if len(blob) == 2*sha256.Size {
		h = sha256.New()
	}
	fmt.Fprintf(h, "blob %d\x00", info.Size())
	switch {
	case info.Mode().Type() == fs.ModeSymlink:
		target, _ := os.Readlink(path)
		fmt.Fprint(h, target)
		return hex.EncodeToString(h.Sum(nil)) == blob
	case !info.Mode().IsRegular():
		return false
	case hex.EncodeToString(digest(h, path)) == blob:
		return true
	}
	// Only git knows what line endings and filters make of it.
	converted, _ := RepoAt(filepath.Dir(path), os.Environ()).Line(ctx, "hash-object", "--", filepath.Base(path))
	return converted == blob
}
