package policy

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"

	"github.com/pelletier/go-toml/v2/unstable"

	"conduit/gate/rules"
	"conduit/gate/screen"
	"conduit/store/config"
)

// settings is one file, or both, checked and ready to apply.
type settings struct {
	deny, hold, pass []rule
	prompts          []screen.PromptRule
	screenAlways     bool
	holdAlways       bool
	guidance         string
}

func (s settings) join(other settings) settings {
	return settings{
		deny: slices.Concat(s.deny, other.deny), hold: slices.Concat(s.hold, other.hold), pass: slices.Concat(s.pass, other.pass),
		prompts: slices.Concat(s.prompts, other.prompts), screenAlways: s.screenAlways || other.screenAlways,
		holdAlways: s.holdAlways || other.holdAlways, guidance: strings.TrimSpace(s.guidance + "\n\n" + other.guidance),
	}
}

// restrictionsOnly keeps the settings of an untrusted file that make the gate stricter.
// Prompts are dropped because one can make "no" type a yes, and guidance because it can
// tell the Supervisor to ignore things.
func (s settings) restrictionsOnly() (kept settings, dropped bool) {
	return settings{deny: s.deny, hold: s.hold, screenAlways: s.screenAlways, holdAlways: s.holdAlways}, len(s.pass)+len(s.prompts)+len(s.guidance) > 0
}

func parseConfig(file, text string) (settings, error) {
	var written config.Config
	if err := config.DecodeTOML(file, []byte(text), &written); err != nil {
		return settings{}, err
	}
	return compile(file, text, written.Policy)
}

func parseProject(file, text string) (settings, error) {
	var written config.Policy
	if err := config.DecodeTOML(file, []byte(text), &written); err != nil {
		return settings{}, err
	}
	return compile(file, text, written)
}

// settingError is an error in one key of a table, or in the whole table if key is empty.
type settingError struct {
	key string
	err error
}

func compile(file, text string, written config.Policy) (s settings, err error) {
	locate := func(table string, index int, f *settingError) error {
		return fmt.Errorf("%s, line %d: %w", file, lineOf(text, table, index, f.key), f.err)
	}
	if !slices.Contains([]string{"", "auto", "always"}, written.Screen) {
		return settings{}, locate("screen", 0, &settingError{err: fmt.Errorf(`screen is "auto" or "always", not %q`, written.Screen)})
	}
	if !slices.Contains([]string{"", "auto", "always"}, written.Hold) {
		return settings{}, locate("hold", 0, &settingError{err: fmt.Errorf(`hold is "auto" or "always", not %q`, written.Hold)})
	}
	s.holdAlways = written.Hold == "always"
	s.screenAlways = written.Screen == "always"
	s.guidance = strings.TrimSpace(written.Guidance)
	for i, r := range written.Rules {
		f := s.addRule(r)
		if f != nil {
			return settings{}, locate("rule", i, f)
		}
	}
	for i, p := range written.Prompts {
		pattern, err := regexp.Compile(p.Pattern)
		if err == nil && pattern.MatchString("") {
			err = errors.New("a prompt needs a pattern, and one that does not match every line")
		}
		if err != nil {
			return settings{}, locate("prompt", i, &settingError{"pattern", err})
		}
		s.prompts = append(s.prompts, screen.PromptRule{ID: cmp.Or(p.ID, "prompt.custom"), Pattern: pattern, Yes: p.Yes, No: p.No})
	}
	return s, nil
}

// addRule takes in a rule. One with a no-break space or an invisible character, as in text
// that is pasted from a web page, counts both without it and as it is written.
func (s *settings) addRule(written config.PolicyRule) *settingError {
	plain := written
	plain.Command = strings.Map(plainRune, written.Command)
	plain.Pattern = strings.Map(plainRune, written.Pattern)
	err := s.addRuleAsWritten(plain)
	if err == nil && plain != written {
		return s.addRuleAsWritten(written)
	}
	return err
}

// plainRune makes any kind of space an ordinary one, and drops what is invisible.
func plainRune(r rune) rune {
	switch {
	case unicode.Is(unicode.Zs, r):
		return ' '
	case unicode.Is(unicode.Cf, r):
		return -1
	}
	return r
}

func (s *settings) addRuleAsWritten(written config.PolicyRule) *settingError {
	action := rules.Action(written.Action)
	subject := written.Command + written.Pattern
	set := map[rules.Action]*[]rule{rules.Deny: &s.deny, rules.Hold: &s.hold, rules.Pass: &s.pass}[action]
	r := rule{id: cmp.Or(written.ID, subject), subject: subject, reason: cmp.Or(written.Reason, fmt.Sprintf("The policy says to %s `%s`.", action, subject))}
	switch {
	case set == nil:
		return &settingError{"action", fmt.Errorf(`a rule's action is "hold", "deny" or "pass", not %q`, action)}
	case (written.Command == "") == (written.Pattern == ""):
		return &settingError{err: errors.New("a rule has either a command or a pattern")}
	case written.Command != "":
		if err := r.setCommand(written.Command); err != nil {
			return &settingError{"command", err}
		}
	default:
		if err := r.setPattern(written.Pattern); err != nil {
			return &settingError{"pattern", err}
		}
		if action == rules.Pass && tooWide(r.pattern) {
			return &settingError{"pattern", errors.New("this would pass nearly every command, which no rule may; name the program")}
		}
	}
	*set = append(*set, r)
	return nil
}

func (r *rule) setCommand(command string) (err error) {
	home, _ := os.UserHomeDir() // without one, ~ is left as written
	r.words, err = rules.Words(command, rules.Place{Home: home})
	if err != nil {
		return fmt.Errorf("%w; write a rule for each command, or a pattern", err)
	}
	r.startPattern, err = regexp.Compile(regexp.QuoteMeta(path.Base(r.words[0])))
	return err
}

func (r *rule) setPattern(pattern string) error {
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return err
	}
	r.pattern, err = regexp.Compile(pattern)
	if err != nil {
		return err
	}
	unanchor(tree)
	r.startPattern, err = regexp.Compile(tree.String())
	return err
}

// unanchor drops ^ and $, since a line of text has more in it than the command.
func unanchor(tree *syntax.Regexp) {
	if tree.Op == syntax.OpBeginText || tree.Op == syntax.OpEndText {
		tree.Op = syntax.OpEmptyMatch
	}
	for _, sub := range tree.Sub {
		unanchor(sub)
	}
}

// tooWide reports whether a pattern matches most of what the built-in rules hold.
func tooWide(pattern *regexp.Regexp) bool {
	var examples, matched int
	for _, r := range rules.All() {
		for _, example := range r.Hold {
			examples++
			if pattern.MatchString(example) {
				matched++
			}
		}
	}
	return matched > examples/2 || pattern.MatchString("")
}

// lineOf finds a key in the index'th table of a name, or else where that starts.
func lineOf(text, table string, index int, key string) (line int) {
	var parser unstable.Parser
	parser.Reset([]byte(text))
	inside := false
	seen := 0
	for parser.NextExpression() {
		expression := parser.Expression()
		keys := expression.Key()
		keys.Next()
		name := string(keys.Node().Data)
		here := func() int { return parser.Shape(keys.Node().Raw).Start.Line }
		switch {
		case expression.Kind != unstable.KeyValue:
			inside = name == table && seen == index
			if inside {
				line = here()
			}
			if name == table {
				seen++
			}
		case inside && name == key, line == 0 && name == table:
			return here()
		}
	}
	return line
}
