package keymap

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// These are spelt, and the modifiers ordered, as Bubble Tea reports them.
var (
	modifiers = []string{"ctrl", "alt", "shift", "super"}
	namedKeys = strings.Fields(`space enter tab esc backspace delete insert home end pgup pgdown
		up down left right f1 f2 f3 f4 f5 f6 f7 f8 f9 f10 f11 f12`)
)

var keyName = regexp.MustCompile(`(?i)^((?:(?:` + strings.Join(modifiers, "|") + `)\+)*)(.+)$`)

// parseKey returns the name under which a press of the key arrives.
func parseKey(name string) (string, error) {
	parts := keyName.FindStringSubmatch(name)
	if parts == nil || !isCharacter(parts[2]) && !slices.Contains(namedKeys, strings.ToLower(parts[2])) {
		return "", fmt.Errorf("there is no key %q; write one character or one of %s, after any of %s+",
			name, strings.Join(namedKeys, ", "), strings.Join(modifiers, "+, "))
	}
	held, key := strings.ToLower(parts[1]), parts[2]
	switch {
	case isCharacter(key) && held == "":
		return key, nil
	case isCharacter(key) && held == "shift+":
		return strings.ToUpper(key), nil
	}
	var ordered strings.Builder
	for _, modifier := range modifiers {
		if strings.Contains(held, modifier) {
			ordered.WriteString(modifier + "+")
		}
	}
	return ordered.String() + strings.ToLower(key), nil
}

func isCharacter(s string) bool {
	r, size := utf8.DecodeRuneInString(s)
	return size == len(s) && r != ' ' && unicode.IsPrint(r)
}

func parsePrefix(names []string) ([]string, error) {
	if len(names) == 0 {
		return nil, errors.New(`name at least one key, such as "ctrl+b"`)
	}
	keys := make([]string, len(names))
	for i, name := range names {
		var err error
		keys[i], err = parseKey(name)
		if err != nil {
			return nil, err
		}
	}
	return keys, nil
}
