package rules

import (
	"maps"
	"slices"
	"strconv"

	"mvdan.cc/sh/v3/syntax"
)

func (w *walker) param(p *syntax.ParamExp) Word {
	if p.Param == nil {
		return Word{Value: w.text(p)}
	}
	name := p.Param.Value
	text := w.text(p)
	if p.Short || text == "${"+name+"}" || p.Exp != nil && oneOf(p.Exp.Op.String(), "? :?") && p.Index == nil {
		return w.variable(name)
	}
	if p.Exp != nil && oneOf(p.Exp.Op.String(), "- :- = :=") && p.Index == nil {
		fallback := w.word(p.Exp.Word)
		value := w.variable(name)
		if value.Value != "" && value.Value != "$"+name {
			return value
		}
		fallback.Known = false // the environment may say otherwise
		return fallback
	}
	w.nested(p)
	return Word{Value: text}
}

func (w *walker) variable(name string) Word {
	if value := w.vars[name]; len(value) > 0 {
		return value[0]
	}
	n, err := strconv.Atoi(name)
	switch {
	case err == nil && 1 <= n && n <= len(w.params):
		return w.params[n-1]
	case oneOf(name, "@ *") && w.params != nil:
		return w.join(w.params, " ")
	case name == "PWD" && w.dir != "":
		return literal(w.dir)
	case name == "HOME" && w.at.Home != "" && !w.remote:
		return literal(w.at.Home)
	}
	return Word{Value: "$" + name}
}

func (w *walker) assign(a *syntax.Assign) {
	switch {
	case a.Name == nil || a.Naked:
		w.word(a.Value)
	case a.Array != nil:
		var items []Word
		if a.Append {
			items = slices.Clone(w.vars[a.Name.Value])
		}
		for _, elem := range a.Array.Elems {
			if elem.Value != nil {
				items = append(items, w.fields([]*syntax.Word{elem.Value})...)
			}
		}
		w.set(a.Name.Value, items...)
	case a.Append:
		w.set(a.Name.Value, w.concat([]Word{w.variable(a.Name.Value), w.word(a.Value)}))
	default:
		value := w.word(a.Value)
		value.Glob = false
		w.set(a.Name.Value, value)
	}
}

func (w *walker) set(name string, value ...Word) {
	if w.spend(len(w.vars) / 8) {
		w.vars = withEntry(w.vars, name, value)
	}
}

func withEntry[V any](m map[string]V, key string, value V) map[string]V {
	next := make(map[string]V, len(m)+1)
	maps.Copy(next, m)
	next[key] = value
	return next
}
