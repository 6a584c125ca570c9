package rules

import (
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// quoting is the context of a piece of a word.
type quoting uint8

const (
	bare quoting = iota
	doubleQuoted
	heredoc
)

// fields expands words into arguments: braces, variables, then splitting.
func (w *walker) fields(words []*syntax.Word) []Word {
	fields := make([]Word, 0, len(words))
	for _, word := range words {
		braced := *word // SplitBraces changes its argument, and a loop comes here again
		if !strings.Contains(w.text(word), "{") || !syntax.SplitBraces(&braced) {
			fields = append(fields, w.split(word)...)
			continue
		}
		fields = append(fields, w.braces(&braced, w.text(word))...)
	}
	return fields
}

func (w *walker) braces(word *syntax.Word, text string) (fields []Word) {
	const maxSequence = 64
	for each, err := range expand.BracesSeq(nil, word) {
		if len(fields) > maxSequence && strings.Contains(text, "..") {
			return append(fields, Word{Value: text}) // the rest of {1..100000} is more of the same
		}
		if err != nil {
			w.exceed(&tooComplex)
		}
		if !w.spend(1) {
			return nil
		}
		fields = append(fields, w.split(each)...)
	}
	return fields
}

// split expands one word into the arguments that it stands for.
func (w *walker) split(word *syntax.Word) []Word {
	if len(word.Parts) != 1 {
		return []Word{w.word(word)}
	}
	switch part := word.Parts[0].(type) {
	case *syntax.DblQuoted:
		if len(part.Parts) == 1 {
			list, ok := w.list(part.Parts[0])
			if ok {
				return list
			}
		}
	case *syntax.ParamExp, *syntax.CmdSubst:
		list, ok := w.list(part)
		if ok {
			return list
		}
		whole := w.word(word)
		if whole.Known || strings.Contains(whole.Value, " ") && !strings.ContainsAny(whole.Value[:1], "$`") {
			return w.splitFields(whole)
		}
		return []Word{whole}
	}
	return []Word{w.word(word)}
}

func (w *walker) splitFields(whole Word) []Word {
	var fields []Word
	for field := range strings.FieldsSeq(whole.Value) {
		whole.Glob = strings.ContainsAny(field, "*?[")
		fields = append(fields, whole.with(field))
	}
	w.spend(len(fields))
	return fields
}

// list resolves $@ and ${array[@]}.
func (w *walker) list(part syntax.WordPart) (list []Word, ok bool) {
	p, ok := part.(*syntax.ParamExp)
	if !ok || p.Param == nil {
		return nil, false
	}
	switch w.text(p) {
	case "$@", "${@}", "$*":
		list = w.params
	case "${" + p.Param.Value + "[@]}":
		list = w.vars[p.Param.Value]
	}
	return list, list != nil && w.spend(len(list))
}

// word expands a word without splitting it.
func (w *walker) word(word *syntax.Word) Word {
	if word == nil {
		return literal("")
	}
	out := w.parts(word.Parts, bare)
	if (out.Value == "~" || strings.HasPrefix(out.Value, "~/")) && strings.HasPrefix(w.text(word), "~") {
		out = w.concat([]Word{w.variable("HOME"), out.with(out.Value[1:])})
	} else if strings.HasPrefix(w.text(word), "~") {
		out.Known = false
	}
	return w.markPlaceholder(out)
}

// markPlaceholder marks a word as unknown if find or xargs would fill it in.
func (w *walker) markPlaceholder(word Word) Word {
	if w.placeholder.Value != "" && strings.Contains(word.Value, w.placeholder.Value) {
		word.merge(w.placeholder)
	}
	return word
}

func (w *walker) parts(parts []syntax.WordPart, q quoting) Word {
	if len(parts) == 1 {
		word := w.part(parts[0], q)
		w.spend(1 + len(word.Value)/bytesPerStep)
		return word
	}
	words := make([]Word, len(parts))
	for i, part := range parts {
		words[i] = w.part(part, q)
	}
	return w.concat(words)
}

func (w *walker) concat(words []Word) Word {
	if len(words) == 1 {
		return words[0]
	}
	return w.join(words, "")
}

// join is joinWords with the size and step limits enforced.
func (w *walker) join(words []Word, sep string) Word {
	size := 0
	for _, word := range words {
		size += len(word.Value)
	}
	if size > MaxSize {
		w.exceed(&tooLarge)
	}
	if !w.spend(1 + size/bytesPerStep) {
		return Word{}
	}
	return joinWords(words, sep)
}

func (w *walker) part(part syntax.WordPart, q quoting) (out Word) {
	switch part := part.(type) {
	case *syntax.Lit:
		return unescape(part.Value, q)
	case *syntax.SglQuoted:
		if part.Dollar {
			return literal(interpretEscapes(part.Value))
		}
		return literal(part.Value)
	case *syntax.DblQuoted:
		return w.parts(part.Parts, doubleQuoted)
	case *syntax.ParamExp:
		return w.param(part)
	case *syntax.CmdSubst:
		w.subshell(func() { out = w.stmts(part.Stmts, Word{}) })
		out.Value = strings.TrimRight(out.Value, "\n")
		if out.Value == "" && !out.Known {
			out.Value = unknownOutput
		}
		return out
	case *syntax.ProcSubst:
		w.subshell(func() { out = w.stmts(part.Stmts, Word{}) })
		name := Word{Value: "/dev/fd/" + strconv.Itoa(63+len(w.files))}
		w.save(name, out)
		return name
	}
	w.nested(part)
	return Word{Value: w.text(part)}
}

// unknownOutput stands for a substitution. Leaving it as written would have a
// nested shell walk its commands a second time.
const unknownOutput = "$(…)"

// unescape removes the backslashes that quote a character in this context.
func unescape(s string, q quoting) Word {
	word := literal(s)
	if !strings.Contains(s, `\`) {
		word.Glob = q == bare && strings.ContainsAny(s, "*?[")
		return word
	}
	var b strings.Builder
	for i := 0; i < len(s); i++ {
		switch {
		case s[i] == '\\' && i+1 < len(s) &&
			(q == bare || strings.IndexByte("$`\\", s[i+1]) >= 0 || q == doubleQuoted && s[i+1] == '"'):
			i++
		case q == bare && strings.IndexByte("*?[", s[i]) >= 0:
			word.Glob = true
		}
		b.WriteByte(s[i])
	}
	return word.with(b.String())
}

// interpretEscapes reads \n and its like, as $'…', echo -e and printf do.
func interpretEscapes(s string) string {
	var b strings.Builder
	for s != "" {
		r, _, rest, err := strconv.UnquoteChar(s, '\'')
		if err != nil {
			r = rune(s[0])
			rest = s[1:]
		}
		b.WriteRune(r)
		s = rest
	}
	return b.String()
}
