package board

import (
	"slices"
	"strings"
)

// Tag is one of the four ways in which an insight can change a plan.
type Tag string

// The tags, in the order in which integration takes them.
const (
	TagEdit   Tag = "edit"
	TagOrder  Tag = "order"
	TagAdd    Tag = "add"
	TagRemove Tag = "remove"
)

// ParseTag returns the tag that a word means, in any of conductor-board's spellings, or "".
func ParseTag(word string) Tag {
	switch strings.ReplaceAll(strings.ToLower(strings.TrimSpace(word)), "_", "-") {
	case "edit", "instruction", "edit-instruction":
		return TagEdit
	case "order", "reorder", "edit-order", "order-change", "dependency", "dependencies", "dependency-change":
		return TagOrder
	case "add", "add-card", "new-card", "card-add":
		return TagAdd
	case "remove", "remove-card", "card-remove", "retire", "retired", "retire-card":
		return TagRemove
	}
	return ""
}

// Tags returns the changes that an insight asks for. One that names none is an edit.
func (item Item) Tags() []Tag {
	words := []string{item.Tag}
	fields, _ := Decode[map[string]Raw]("", item.Unknown) // an object, or empty
	for _, name := range []string{"tags", "type", "change_type", "facet", "facets"} {
		// Each is a word or a list of words, and anything else names no change.
		one, _ := Decode[string]("", fields[name])
		several, _ := Decode[[]string]("", fields[name])
		words = slices.Concat(words, []string{one}, several)
	}
	var tags []Tag
	for _, word := range words {
		if tag := ParseTag(word); tag != "" && !slices.Contains(tags, tag) {
			tags = append(tags, tag)
		}
	}
	if tags == nil {
		return []Tag{TagEdit}
	}
	return tags
}
