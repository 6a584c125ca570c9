package team

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"conduit/store"
	"conduit/wire"
)

// onDisk is the author of a version that did not come through Conduit.
const onDisk = "edited on disk"

// List returns what is in a project's wiki or shared folder.
func (t *Team) List(projectID string, place wire.Place) (wire.Listing, error) {
	documents, err := onShelf(t, projectID, place, shelf.list)
	return wire.Listing{Dir: t.Dir(projectID, place), Documents: documents}, err
}

// Search finds text in names and lines, whatever its case.
func (t *Team) Search(projectID string, place wire.Place, text string) ([]wire.DocumentMatch, error) {
	if strings.TrimSpace(text) == "" {
		return nil, errors.New("there is nothing to search for")
	}
	return onShelf(t, projectID, place, func(s shelf) ([]wire.DocumentMatch, error) { return s.search(text) })
}

// Read returns a page or a file.
func (t *Team) Read(projectID string, place wire.Place, name string) (wire.Document, error) {
	t.writing.Lock() // a page and its author go together
	defer t.writing.Unlock()
	document, err := onShelf(t, projectID, place, func(s shelf) (wire.Document, error) { return s.read(name) })
	if err == nil && place == wire.Wiki {
		document.Author = t.authorOf(projectID, document)
	}
	return document, err
}

// Write creates or replaces a page or a file. A page's old text is kept.
func (t *Team) Write(projectID string, place wire.Place, from Author, name, text string) error {
	if len(text) > wire.MaxDocument {
		return fmt.Errorf("the text is over the limit of %d KB", wire.MaxDocument>>10)
	}
	t.writing.Lock()
	defer t.writing.Unlock()
	name, err := onShelf(t, projectID, place, func(s shelf) (string, error) {
		file, err := s.fileOf(name)
		if err == nil && place == wire.Wiki {
			err = t.keepVersions(projectID, s, file, wire.Version{Time: time.Now(), Author: from.Name, Text: text})
		}
		if err == nil {
			err = s.write(file, text)
		}
		return strings.TrimSuffix(file, s.suffix), err
	})
	if err == nil {
		t.Record(projectID, wire.ActivityKind(place), from.agent(), from.Name+" wrote "+name)
	}
	return err
}

func (t *Team) versions(projectID, page string) store.Stream[wire.Version] {
	return store.Stream[wire.Version](t.state(projectID, "wiki", fmt.Sprintf("%x.jsonl", sha256.Sum256([]byte(page)))))
}

// keepVersions logs the next version of a page, after the present one if that was
// edited outside Conduit.
func (t *Team) keepVersions(projectID string, s shelf, file string, next wire.Version) error {
	versions := t.versions(projectID, strings.TrimSuffix(file, s.suffix))
	switch present, err := s.read(file); {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return err
	case present.Partial || present.Binary:
		return fmt.Errorf("%s is not text of up to %d KB, so it could not be kept; move it away first", file, wire.MaxDocument>>10)
	case t.authorOf(projectID, present) == onDisk:
		if err := versions.Append(wire.Version{Time: present.Modified, Author: onDisk, Text: present.Text}); err != nil {
			return err
		}
	}
	return versions.Append(next)
}

func (t *Team) authorOf(projectID string, page wire.Document) string {
	for latest := range t.versions(projectID, page.Name).Backward(nil) {
		if strings.TrimPrefix(latest.Text, "\ufeff") == page.Text {
			return latest.Author
		}
		break
	}
	return onDisk
}

// Versions returns each version of a page that Conduit has seen, oldest first.
func (t *Team) Versions(projectID, page string) ([]wire.Version, error) {
	versions := []wire.Version{}
	for version, err := range t.versions(projectID, strings.TrimSuffix(page, ".md")).Backward(nil) {
		if err != nil {
			return nil, err
		}
		versions = append(versions, version)
	}
	slices.Reverse(versions)
	return versions, nil
}
