package rules

import "slices"

// effect is a set of things that a command was found to do by other means than
// the shape of its arguments: through SQL, inline code, a redirection or a pipe.
type effect uint16

const (
	removesTree effect = 1 << iota
	dropsData
	truncates
	deletesAll
	updatesAll
	flushes
	resetsSchema
	overwritesDisk
	runsDownload
	writesOwnFiles
)

// command is a Call with what the rules need to judge it.
type command struct {
	Call
	argv
	at           *Place
	dirIsCertain bool // Dir was spelled out by a cd that must have succeeded
	input        Word
	effects      effect
	textRule     *Rule // set where the text rules have judged it already
}

// rule returns the first rule that holds c, or nil.
func (c *command) rule() *Rule {
	if c.textRule != nil {
		return c.textRule
	}
	t := tables()
	if rule := t.ruleFor(c.effects); rule != nil {
		return rule
	}
	forms := t.forms[c.tool]
	if len(forms) == 0 || c.isDryRun() {
		return nil
	}
	i := slices.IndexFunc(forms, func(f ruleForm) bool {
		_, ok := f.match(c.argv)
		return ok && (f.rule.when == nil || f.rule.when(c))
	})
	if i < 0 {
		return nil
	}
	return forms[i].rule
}
