// Package keymap joins the default keys with the person's own. Dispatch, the
// hint bar, the help and the manual all read one Map, so they cannot disagree.
package keymap

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Action names something that a key does, as config.toml spells it.
type Action string

// Mode is a place where keys have their own meanings.
type Mode string

// Prefixed is the mode of the one key that follows the prefix.
const Prefixed Mode = "prefixed"

// Binding is an action and its keys. Neighbours with the same Help share a row
// of the help.
type Binding struct {
	Action Action
	Keys   []string
	Help   string
	// Hint, if set, is the action's word in the hint bar.
	Hint string
}

// Bind makes a Binding from keys separated by spaces.
func Bind(action Action, keys, help, hint string) Binding {
	return Binding{Action: action, Keys: strings.Fields(keys), Help: help, Hint: hint}
}

// Section is a titled group of one mode's bindings.
type Section struct {
	Title    string
	Mode     Mode
	Bindings []Binding
	// Setting, if set, is where in config.toml the person wrote these bindings. Their keys
	// are taken from any action that had them.
	Setting string
}

type modeKey struct {
	mode Mode
	key  string
}

// Map says what each key does in each mode.
type Map struct {
	prefix   []string
	sections []Section
	actions  map[modeKey]Action
}

// New lays the person's keys over the defaults. A key that they give to one
// action is taken from the action that had it.
func New(defaults []Section, prefix []string, own map[string][]string) (*Map, error) {
	m := &Map{actions: map[modeKey]Action{}}
	var err error
	m.prefix, err = parsePrefix(prefix)
	if err != nil {
		return nil, fmt.Errorf("[ui] prefix: %w", err)
	}
	modes := map[Action]Mode{}
	for _, section := range defaults {
		for _, b := range section.Bindings {
			if section.Setting == "" {
				modes[b.Action] = section.Mode
			}
		}
	}
	chosen := map[Action][]string{}
	for _, name := range slices.Sorted(maps.Keys(own)) {
		mode, known := modes[Action(name)]
		if !known {
			return nil, fmt.Errorf("[keys]: there is no action %q; the actions are %s", name, list(modes))
		}
		chosen[Action(name)], err = m.claim(mode, Action(name), own[name])
		if err != nil {
			return nil, fmt.Errorf("[keys] %s: %w", name, err)
		}
	}
	for _, section := range defaults {
		for _, b := range section.Bindings {
			if section.Setting == "" {
				break
			}
			keys, err := m.claim(section.Mode, b.Action, b.Keys)
			if err != nil {
				return nil, fmt.Errorf("%s %s: %w", section.Setting, b.Help, err)
			}
			chosen[b.Action] = append(chosen[b.Action], keys...)
		}
	}
	for _, section := range defaults {
		section.Bindings = slices.Clone(section.Bindings)
		for i, b := range section.Bindings {
			keys, rebound := chosen[b.Action]
			if !rebound {
				keys = m.claimFree(section.Mode, b)
			}
			section.Bindings[i].Keys = keys
		}
		m.sections = append(m.sections, section)
	}
	return m, nil
}

func (m *Map) claim(mode Mode, action Action, names []string) ([]string, error) {
	var keys []string
	for _, name := range names {
		key, err := parseKey(name)
		if err != nil {
			return nil, err
		}
		if m.IsPrefix(key) {
			return nil, fmt.Errorf("%q is a prefix; choose another key", name)
		}
		if other, taken := m.actions[modeKey{mode, key}]; taken {
			return nil, fmt.Errorf("%q is also given to %s; keep one of them", name, other)
		}
		m.actions[modeKey{mode, key}] = action
		keys = append(keys, key)
	}
	return keys, nil
}

func (m *Map) claimFree(mode Mode, b Binding) []string {
	var keys []string
	for _, key := range b.Keys {
		if m.Action(mode, key) == "" && !m.IsPrefix(key) {
			m.actions[modeKey{mode, key}] = b.Action
			keys = append(keys, key)
		}
	}
	return keys
}

func list(modes map[Action]Mode) string {
	var names []string
	for action := range modes {
		names = append(names, string(action))
	}
	slices.Sort(names)
	return strings.Join(names, ", ")
}

// IsPrefix reports whether key is one of the prefixes.
func (m *Map) IsPrefix(key string) bool { return slices.Contains(m.prefix, key) }

// Prefixes returns the prefixes, the main one first.
func (m *Map) Prefixes() []string { return m.prefix }

// Action returns what key does in mode, or "".
func (m *Map) Action(mode Mode, key string) Action { return m.actions[modeKey{mode, key}] }
