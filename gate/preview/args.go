package preview

import (
	"slices"
	"strings"
)

// arguments is a command line, read as getopt would.
type arguments struct {
	options  []option
	operands []string
	// dashes is how many operands come before "--", or -1 without one.
	dashes int
}

type option struct{ name, value string }

// parse reads args. Valued names the options that take a value.
func parse(args []string, valued string) arguments {
	a, takesValue := arguments{dashes: -1}, strings.Fields(valued)
	for i := 0; i < len(args); i++ {
		add := func(name, value string) {
			if value == "" && slices.Contains(takesValue, name) && i+1 < len(args) && !strings.HasSuffix(args[i], "=") {
				i++
				value = args[i]
			}
			a.options = append(a.options, option{name, value})
		}
		switch arg := args[i]; {
		case a.dashes >= 0 || len(arg) < 2 || arg[0] != '-':
			a.operands = append(a.operands, arg)
		case arg == "--":
			a.dashes = len(a.operands)
		case arg[1] == '-':
			name, value, _ := strings.Cut(arg, "=")
			add(name, value)
		default:
			for j := 1; j < len(arg); j++ {
				name := "-" + arg[j:j+1]
				if slices.Contains(takesValue, name) {
					add(name, strings.TrimPrefix(arg[j+1:], "="))
					break
				}
				add(name, "")
			}
		}
	}
	return a
}

// count is how often any of the options is given, in full or abbreviated.
func (a arguments) count(names string) (n int) {
	for _, o := range a.options {
		for name := range strings.FieldsSeq(names) {
			if o.name == name || len(o.name) > len("--x") && strings.HasPrefix(name, o.name) {
				n++
				break
			}
		}
	}
	return n
}

func (a arguments) has(names string) bool { return a.count(names) > 0 }

// all returns the value of each of the options that is given in full.
func (a arguments) all(names string) (values []string) {
	for _, o := range a.options {
		if slices.Contains(strings.Fields(names), o.name) {
			values = append(values, o.value)
		}
	}
	return values
}

// value is the last of all.
func (a arguments) value(names string) string {
	if all := a.all(names); len(all) > 0 {
		return all[len(all)-1]
	}
	return ""
}
