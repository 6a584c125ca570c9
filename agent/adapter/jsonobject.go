package adapter

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tailscale/hujson"

	"conduit/store"
)

// jsonObject is part of an agent's own settings. Members that Conduit does not
// touch pass through as they are.
type jsonObject map[string]json.RawMessage

// parseObject takes comments and trailing commas, as the agents do.
func parseObject(text []byte) (o jsonObject, err error) {
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, nil
	}
	text, err = hujson.Standardize(text)
	if err == nil {
		err = json.Unmarshal(text, &o)
	}
	return o, err
}

func readObject(path string) (jsonObject, error) {
	text, err := store.ReadText(path)
	if err != nil {
		return nil, err
	}
	o, err := parseObject(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return o, nil
}

// within changes the object at key.
func within(o *jsonObject, key string, change func(*jsonObject) error) error {
	var inner jsonObject
	err := member(*o, key, &inner)
	if err == nil {
		err = change(&inner)
	}
	set(o, key, inner)
	return err
}

func member[T any](o jsonObject, key string, value *T) error {
	if raw, ok := o[key]; ok {
		if err := json.Unmarshal(raw, value); err != nil {
			return fmt.Errorf("%q: %w", key, err)
		}
	}
	return nil
}

func set[T any](o *jsonObject, key string, value T) {
	if *o == nil {
		*o = jsonObject{}
	}
	(*o)[key] = encode(value)
}

// at returns the value at a path such as "usage.input", or nil.
func (o jsonObject) at(path string) json.RawMessage {
	key, rest, nested := strings.Cut(path, ".")
	if !nested {
		return o[key]
	}
	var inner jsonObject
	_ = member(o, key, &inner) // what is no object has no members
	return inner.at(rest)
}

func (o jsonObject) textAt(path string) string { return plainText(o.at(path)) }

// override sets every member of the overrides, and keeps the others at any depth.
func override(o *jsonObject, overrides jsonObject) {
	for key, value := range overrides {
		var inner, innerOverrides jsonObject
		if member(*o, key, &inner) != nil || json.Unmarshal(value, &innerOverrides) != nil || inner == nil {
			set(o, key, value)
			continue
		}
		override(&inner, innerOverrides)
		set(o, key, inner)
	}
}

// appendTo adds an item to the array at key.
func appendTo[T any](o *jsonObject, key string, item T) error {
	var items []json.RawMessage
	if err := member(*o, key, &items); err != nil {
		return err
	}
	set(o, key, append(items, encode(item)))
	return nil
}

// encode is for this package's own plain types, which always marshal.
func encode[T any](value T) json.RawMessage {
	raw, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return raw
}
