package team

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"conduit/internal/api"
)

// List returns what is in a project's wiki or shared folder.
func (t *Team) List(projectID string, place api.Place) (api.Listing, error) {
	documents, err := inFolder(t, projectID, place, folder.list)
	return api.Listing{Dir: t.Dir(projectID, place), Documents: documents}, err
}

// Search finds text in names and lines, whatever its case.
func (t *Team) Search(projectID string, place api.Place, text string) ([]api.DocumentMatch, error) {
	if strings.TrimSpace(text) == "" {
		return nil, errors.New("there is nothing to search for")
	}
	return inFolder(t, projectID, place, func(s folder) ([]api.DocumentMatch, error) { return s.search(text) })
}

// Read returns a page or a file.
func (t *Team) Read(projectID string, place api.Place, name string) (api.Document, error) {
	t.writing.Lock() // a page and its author go together
	defer t.writing.Unlock()
	document, err := inFolder(t, projectID, place, func(s folder) (api.Document, error) { return s.read(name) })
	if err == nil && place == api.Wiki {
		document.Author = t.history(projectID, place, document.Name).authorOf(document)
	}
	return document, err
}

// Write creates or replaces a page or a file. What it held is kept as a version.
func (t *Team) Write(projectID string, place api.Place, from Author, name, text string) error {
	if len(text) > api.MaxDocument {
		return fmt.Errorf("the text is over the limit of %d KB", api.MaxDocument>>10)
	}
	if strings.ContainsRune(text, 0) {
		return fmt.Errorf("the text has a NUL byte; copy a binary file into `conduit %s path`", place)
	}
	return t.replace(projectID, place, from, name, func(h history) (version, error) { return h.save(strings.NewReader(text)) })
}

// Restore makes an earlier version of a page or a file the latest, byte for byte.
func (t *Team) Restore(projectID string, place api.Place, from Author, name string, number int) error {
	return t.replace(projectID, place, from, name, func(h history) (version, error) { return h.numbered(number) })
}

// Versions returns each version of a page or a file that Conduit has seen, oldest first.
func (t *Team) Versions(projectID string, place api.Place, name string) ([]api.Version, error) {
	return inFolder(t, projectID, place, func(s folder) ([]api.Version, error) {
		file, err := s.fileOf(name)
		if err != nil {
			return nil, err
		}
		return t.history(projectID, place, s.nameOf(file)).list()
	})
}

// replace gives a document the content of the version that choose returns.
func (t *Team) replace(projectID string, place api.Place, from Author, name string, choose func(history) (version, error)) error {
	t.writing.Lock()
	defer t.writing.Unlock()
	name, err := inFolder(t, projectID, place, func(s folder) (string, error) {
		file, err := s.fileOf(name)
		if err != nil {
			return "", err
		}
		h := t.history(projectID, place, s.nameOf(file))
		next, err := choose(h)
		if err != nil {
			return "", err
		}
		next.Time = time.Now()
		next.Author = from.Name
		return s.nameOf(file), h.install(s, file, next)
	})
	if err == nil {
		t.Record(projectID, api.ActivityKind(place), from.agent(), from.Name+" wrote "+name)
	}
	return err
}
