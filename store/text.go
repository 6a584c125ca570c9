package store

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"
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

// DecodeTOML fills settings from text, which came from path. An error names the
// line; an unknown key is one, since it is most often a typing mistake. A string of
// several lines is the same whether the file has CRLF or LF.
func DecodeTOML[T any](path string, text []byte, settings *T) error {
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	err := toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(settings)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		return fmt.Errorf("%s, line %d: unknown setting %q", path, line, strings.Join(unknown.Errors[0].Key(), "."))
	}
	if malformed, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := malformed.Position()
		return fmt.Errorf("%s, line %d: %s", path, line, strings.TrimPrefix(malformed.Error(), "toml: "))
	}
	if err != nil {
		return fmt.Errorf("%s, line %d: %w", path, lineOf[T](text, err), err)
	}
	return nil
}

// lineOf finds the line of a fault that the decoder gives no place for, as when a
// number stands where a setting reads text.
func lineOf[T any](text []byte, fault error) (number int) {
	end := 0
	for line := range bytes.Lines(text) {
		number, end = number+1, end+len(line)
		if err := toml.Unmarshal(text[:end], new(T)); err != nil && err.Error() == fault.Error() {
			break
		}
	}
	return number
}

// Duration is a length of time written as "10s" or "5m".
type Duration struct{ time.Duration }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(text []byte) (err error) {
	if d.Duration, err = time.ParseDuration(string(text)); err != nil || d.Duration < 0 {
		return fmt.Errorf(`%q is not a length of time such as "10s" or "5m"`, text)
	}
	return nil
}

// MarshalText implements encoding.TextMarshaler.
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }
