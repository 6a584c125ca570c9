package config

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"
)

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

// lineOf finds the line of an error that the decoder gives no position for, such as a
// number where text is expected. It decodes longer and longer prefixes until the same
// error occurs.
func lineOf[T any](text []byte, decodeErr error) (number int) {
	end := 0
	for line := range bytes.Lines(text) {
		number++
		end += len(line)
		if err := toml.Unmarshal(text[:end], new(T)); err != nil && err.Error() == decodeErr.Error() {
			break
		}
	}
	return number
}

// Duration is a length of time written as "10s" or "5m".
type Duration struct{ time.Duration }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(text []byte) (err error) {
	d.Duration, err = time.ParseDuration(string(text))
	if err != nil || d.Duration < 0 {
		return fmt.Errorf(`%q is not a length of time such as "10s" or "5m"`, text)
	}
	return nil
}

// MarshalText implements encoding.TextMarshaler.
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }
