package adapter

import (
	"bytes"
	"encoding/json"
	"fmt"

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
