package rules

import (
	"cmp"
	"iter"
	"slices"
)

// invocation is a call in an inline program.
type invocation struct {
	receiver, name string
	subject        []token // the arguments of the call before it, as in Path("x").unlink()
	args           []token
	constants      map[string]string
}

// calls yields each call, and keeps track of names that are bound to a string.
func (p *lexed) calls() iter.Seq[invocation] {
	return func(yield func(invocation) bool) {
		constants := map[string]string{}
		aliases := map[string]string{}
		var previous invocation
		for i, t := range p.tokens {
			rest := p.tokens[i+1:]
			if len(rest) > 1 && rest[0] == (token{nameToken, "as"}) {
				aliases[rest[1].text] = t.text
			}
			if t.kind != nameToken || i > 0 && oneOf(p.tokens[i-1].text, "def function import") {
				continue
			}
			if len(rest) > 1 && rest[0].is("=") {
				delete(constants, t.text)
				if value, ok := constant(enclosed(rest[1:], ",;\n")); ok {
					constants[t.text] = value
				}
				continue
			}
			call := invocation{name: cmp.Or(aliases[t.text], t.text), constants: constants}
			if i > 1 && p.tokens[i-1].is(".") {
				call.receiver = p.tokens[i-2].text
				if call.receiver == ")" {
					call.receiver = previous.name
					call.subject = previous.args
				}
			}
			switch {
			case len(rest) > 0 && rest[0].is("("):
				call.args = enclosed(rest[1:], "")
			case p.bareCalls && (call.receiver != "" || len(rest) > 0 && rest[0].kind != markToken):
				call.args = enclosed(rest, ";\n")
			default:
				continue
			}
			previous = call
			if !yield(call) {
				return
			}
		}
	}
}

// constant returns the text of an expression that is a string or a path.
func constant(expr []token) (string, bool) {
	n := len(expr)
	switch {
	case n == 1 && expr[0].kind == stringToken:
		return expr[0].text, true
	case n > 3 && expr[n-4].text == "Path" && expr[n-2].kind == stringToken:
		return expr[n-2].text, true
	}
	return temporaryPath, slices.ContainsFunc(expr, func(t token) bool {
		return t.kind == nameToken && oneOf(t.text, "mkdtemp mkdtempSync mktmpdir tempdir")
	})
}

// enclosed returns the tokens up to a closing bracket or one of the stops.
func enclosed(tokens []token, stops string) []token {
	const maxTokens = 256
	tokens = tokens[:min(len(tokens), maxTokens)]
	depth := 0
	for i, t := range tokens {
		switch {
		case t.is("([{"):
			depth++
		case depth == 0 && (t.is(")]}") || t.is(stops)):
			return tokens[:i]
		case t.is(")]}"):
			depth--
		}
	}
	return tokens
}

func (v invocation) size() (n int) {
	for _, t := range v.args {
		n += len(t.text)
	}
	return n
}

func (v invocation) mentions(name string) bool {
	return slices.Contains(v.args, token{nameToken, name})
}

// text returns the string that a token is or is bound to.
func (v invocation) text(t token) (string, bool) {
	if t.kind == nameToken {
		text, ok := v.constants[t.text]
		return text, ok
	}
	return t.text, t.kind == stringToken
}

// strings returns every string among the arguments.
func (v invocation) strings() []string {
	var texts []string
	for _, t := range v.args {
		if text, ok := v.text(t); ok {
			texts = append(texts, text)
		}
	}
	return texts
}

const unknownValue = "$_"

// arguments returns the positional arguments, with lists flattened. Strings
// are never Known, as the language may interpolate them.
func (v invocation) arguments() []Word {
	var words []Word
	for rest := v.args; len(rest) > 0; {
		if rest[0].is("[],\n") {
			rest = rest[1:]
			continue
		}
		arg := enclosed(rest, ",")
		if len(arg) == 0 || arg[0].is("{") || len(arg) > 1 && arg[1].is("=:") {
			break // options
		}
		text, ok := v.text(arg[0])
		switch {
		case !ok:
			text = unknownValue
		case len(arg) > 1 && arg[1].is("+"):
			text += unknownValue
		}
		words = append(words, Word{Value: text})
		rest = rest[len(arg):]
	}
	return words
}

// paths returns the file that a call acts on, if that is spelled out.
func (v invocation) paths() []Word {
	if v.receiver == "Path" {
		v.args = v.subject
	} else if path, ok := v.constants[v.receiver]; ok {
		return []Word{{Value: path}}
	}
	args := v.arguments()
	return args[:min(1, len(args))]
}
