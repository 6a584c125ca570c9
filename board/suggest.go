package board

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Scopes are what a suggestion can be about.
var Scopes = []string{"this-conductor", "upstream", "template", "tooling", "corpus"}

// Suggestion is a worker's idea for the workflow, as the legacy list holds it.
type Suggestion struct {
	Title    string     `json:"title"`
	Scope    string     `json:"scope"`
	Observed int        `json:"observed"`
	Status   NoteStatus `json:"status"`
	Step     ID         `json:"step,omitzero"`
	Type     string     `json:"type,omitzero"`
	Current  string     `json:"current,omitzero"`
	Proposed string     `json:"proposed,omitzero"`
	Note     string     `json:"note,omitzero"`
}

// Suggest is Learn for a suggestion, which also joins the workflow's legacy list.
func (tx *Tx) Suggest(idea Suggestion) (_ Item, added bool, err error) {
	tag := string(ParseTag(idea.Type))
	if tag != "" {
		idea.Scope = cmp.Or(idea.Scope, Scopes[0]) // a change to the cards is about this workflow
	}
	if !slices.Contains(Scopes, idea.Scope) {
		return Item{}, false, fmt.Errorf("--scope must be one of %s", strings.Join(Scopes, ", "))
	}
	if blank(idea.Title) {
		return Item{}, false, errors.New("the title is empty")
	}
	root := tx.root
	if s, err := tx.Status(); err == nil {
		root = s.root
		if _, err := s.Find(idea.Step); err != nil && idea.Step != "" {
			return Item{}, false, err
		}
	}
	w, err := root.ReadWorkflow()
	if err != nil {
		return Item{}, false, err
	}
	item := Item{Source: FromAgent, SourceCard: idea.Step, Tag: tag, Title: idea.Title, Detail: idea.detail()}
	item, added, err = tx.learn(item, Insight{Type: idea.Type, Scope: idea.Scope})
	if err != nil {
		return item, false, err
	}
	if !added {
		// The same suggestion, made again with a type, gives that to the open insight.
		if item.Status == Open && tag != "" {
			tx.knowledge.Item(item.ID).Tag = tag
		}
		return item, false, nil
	}
	idea.Observed = 1
	idea.Status = Open
	entry, err := Encode(idea)
	w.Knowledge = append(w.Knowledge, entry)
	stage(tx, root.WorkflowPath, w)
	return item, true, err
}

func (s Suggestion) detail() string {
	lines := []string{s.Note}
	if s.Current != "" {
		lines = append(lines, "Now: "+s.Current)
	}
	if s.Proposed != "" {
		lines = append(lines, "Proposed: "+s.Proposed)
	}
	return cmp.Or(strings.TrimSpace(strings.Join(lines, "\n")), s.Title)
}

// ScopeOf returns the scope with which an insight was suggested, or else the first of [Scopes].
func (w *Workflow) ScopeOf(item Item) string {
	for _, entry := range w.Knowledge {
		if idea, err := Decode[Suggestion]("", entry); err == nil && idea.Title == item.Title {
			return cmp.Or(idea.Scope, Scopes[0])
		}
	}
	return Scopes[0]
}
