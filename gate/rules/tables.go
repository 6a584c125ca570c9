package rules

import "sync"

type ruleForm struct {
	form
	rule *Rule
}

type wrapperForm struct {
	form
	*wrapper
}

// index is the tables, parsed and keyed by program.
type index struct {
	forms    map[string][]ruleForm
	wrappers map[string][]wrapperForm
	byEffect []*Rule
}

var tables = sync.OnceValue(func() *index {
	t := &index{forms: map[string][]ruleForm{}, wrappers: map[string][]wrapperForm{}}
	all := All()
	for i := range all {
		rule := &all[i]
		if rule.effect != 0 {
			t.byEffect = append(t.byEffect, rule)
		}
		for _, text := range rule.forms {
			f := parseForm(text)
			for _, program := range f.programs {
				t.forms[program] = append(t.forms[program], ruleForm{f, rule})
			}
		}
	}
	for i := range wrappers {
		f := parseForm(wrappers[i].form)
		for _, program := range f.programs {
			t.wrappers[program] = append(t.wrappers[program], wrapperForm{f, &wrappers[i]})
		}
	}
	return t
})

// ruleFor returns the first rule that holds any of the effects, or nil.
func (t *index) ruleFor(effects effect) *Rule {
	for _, rule := range t.byEffect {
		if rule.effect&effects != 0 {
			return rule
		}
	}
	return nil
}
