package store

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// TextReader reads text that an editor may have saved with a byte order mark.
func TextReader(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// ReadText reads a whole file through TextReader.
func ReadText(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(TextReader(file))
}

// CheckLinks fails if path, or its directory, is a symbolic link that leads nowhere.
// Such a file is not absent: the person meant it to be there.
func CheckLinks(path string) error {
	for _, link := range []string{path, filepath.Dir(path)} {
		target, err := os.Readlink(link)
		if err != nil {
			continue
		}
		if _, err := os.Stat(link); errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%s is a link to %s, which does not exist", link, target)
		}
	}
	return nil
}
