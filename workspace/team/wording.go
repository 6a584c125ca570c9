package team

import (
	"fmt"
	"strings"

	"conduit/internal/api"
)

// ReadWiki returns a page for a model to read; with no name, it lists them.
func (t *Team) ReadWiki(projectID, page string) (string, error) {
	return t.readForModel(projectID, api.Wiki, page)
}

// ReadShared is ReadWiki for the shared folder.
func (t *Team) ReadShared(projectID, path string) (string, error) {
	return t.readForModel(projectID, api.Shared, path)
}

func (t *Team) readForModel(projectID string, place api.Place, name string) (string, error) {
	if name == "" {
		listing, err := t.List(projectID, place)
		return listingText(listing), err
	}
	document, err := t.Read(projectID, place, name)
	return documentText(document), err
}

func listingText(listing api.Listing) string {
	if len(listing.Documents) == 0 {
		return "There is nothing here yet."
	}
	var b strings.Builder
	for _, document := range listing.Documents {
		fmt.Fprintf(&b, "%s (%d bytes)\n", document.Name, document.Size)
	}
	return b.String()
}

func documentText(document api.Document) string {
	switch {
	case document.Binary:
		return fmt.Sprintf("%s is a binary file of %d bytes.", document.Name, document.Size)
	case document.Partial:
		return fmt.Sprintf("%s\n[This is only the start of its %d bytes.]", document.Text, document.Size)
	}
	return document.Text
}

// maxBriefed is how many pages a new agent is told of by name.
const maxBriefed = 30

// Briefing is what a new agent is told of its team.
func (t *Team) Briefing(projectID string, hasMCP bool) string {
	listing, _ := t.List(projectID, api.Wiki) // it can still ask
	pages := "It has no pages yet."
	if n := len(listing.Documents); n > 0 {
		var names []string
		for _, page := range listing.Documents[:min(n, maxBriefed)] {
			names = append(names, fmt.Sprintf("%q", page.Name))
		}
		if n > maxBriefed {
			names = append(names, fmt.Sprintf("and %d more", n-maxBriefed))
		}
		pages = "Its pages: " + strings.Join(names, ", ") + "."
	}
	means := "the commands `conduit wiki ls|read|write|search`, `conduit shared ls|path`, `conduit ls` and `conduit send AGENT TEXT`"
	if hasMCP {
		means = "the tools of the MCP server conduit: read_wiki, write_wiki, search_wiki, read_shared, write_shared, list_teammates and message_agent"
	}
	return "You run in Conduit, perhaps beside other agents. This project has a wiki as its long-term memory. " + pages +
		" For the wiki, a shared folder and your teammates, use " + means + "."
}
