package agent

import (
	"encoding/json"
	"fmt"
)

// jsonObject is part of an agent's own settings. Members that Conduit does not
// touch pass through as they are.
type jsonObject map[string]json.RawMessage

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
