package board

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"reflect"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"conduit/store"
)

// Raw is JSON that is carried along unread. As the field Unknown of a type, it
// holds the members that the type does not name.
type Raw = jsontext.Value

// JavaScript takes the last of two equal names, and can write half a surrogate pair.
var lenientJSON = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// Encode returns a value as the files hold it. The types of this package need
// Encode and Decode: encoding/json would lose their unknown fields.
func Encode[T any](value T) ([]byte, error) {
	text, err := json.Marshal(value, lenientJSON, jsontext.WithIndent("  "), json.Deterministic(true))
	return append(text, '\n'), err
}

// Decode reads JSON. An error names the source and the line.
func Decode[T any](source string, text []byte) (value T, err error) {
	err = json.Unmarshal(text, &value, lenientJSON)
	line := func(offset int64) int { return 1 + bytes.Count(text[:min(int(offset), len(text))], []byte("\n")) }
	if syntaxErr, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return value, fmt.Errorf("%s, line %d: broken JSON: %w", source, line(syntaxErr.ByteOffset), syntaxErr.Err)
	}
	if typeErr, ok := errors.AsType[*json.SemanticError](err); ok {
		return value, fmt.Errorf("%s, line %d: %s must be %s", source, line(typeErr.ByteOffset),
			cmp.Or(string(typeErr.JSONPointer), "the whole"), expected(typeErr.GoType))
	}
	if err != nil {
		return value, fmt.Errorf("%s: %w", source, err)
	}
	return value, nil
}

// ReadJSON reads a file. One that is cut short is given a moment, since another
// program may be writing it in place.
func ReadJSON[T any](path string) (value T, err error) {
	for wait := 5 * time.Millisecond; ; wait *= 2 {
		text, err := store.ReadText(path)
		if err != nil {
			return value, err
		}
		value, err = Decode[T](path, text)
		if !errors.Is(err, io.ErrUnexpectedEOF) || wait > 40*time.Millisecond {
			return value, err
		}
		time.Sleep(wait)
	}
}

// WriteJSON replaces a file whole. It takes no lock: for a file of a root, use [Tx.Put].
func WriteJSON[T any](path string, value T) error {
	text, err := Encode(value)
	if err != nil {
		return err
	}
	return replace(path, bytes.NewReader(text), false)
}

// expected says what JSON a Go type takes.
func expected(t reflect.Type) string {
	if t == nil {
		return "something else"
	}
	switch t.Kind() {
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Int, reflect.Int64:
		return "a whole number"
	case reflect.Float64:
		return "a number"
	case reflect.Slice:
		return "an array"
	}
	return "an object"
}

func writeObject[T any](out *jsontext.Encoder, n int, member func(int) (string, T)) error {
	if err := out.WriteToken(jsontext.BeginObject); err != nil {
		return err
	}
	for i := range n {
		name, value := member(i)
		if err := out.WriteToken(jsontext.String(name)); err != nil {
			return err
		}
		if err := json.MarshalEncode(out, value); err != nil {
			return err
		}
	}
	return out.WriteToken(jsontext.EndObject)
}
