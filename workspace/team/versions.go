package team

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"conduit/internal/api"
	"conduit/internal/textfmt"
	"conduit/store"
)

// onDisk is the author of a version that did not come through Conduit.
const onDisk = "edited on disk"

// maxListedText is how much encoded text a list of versions holds, so that it fits
// in one message. Older versions are listed without theirs.
const maxListedText = 48 << 20

// version is a line of a document's log.
type version struct {
	Time   time.Time `json:"time"`
	Author string    `json:"author"`
	// SHA256 names the file that holds its bytes.
	SHA256 string `json:"sha256,omitempty"`
	Size   int64  `json:"size,omitempty"`
	// Text is the content of a line with no SHA256, as earlier releases wrote them.
	Text string `json:"text,omitempty"`
}

func (v version) digest() string {
	return cmp.Or(v.SHA256, fmt.Sprintf("%x", sha256.Sum256([]byte(v.Text))))
}

// history is every version of one page or shared file. Nothing is ever deleted from it.
type history struct {
	log string
	// contents holds the bytes of the project's versions, once for each content.
	contents string
}

// history takes a document's name, which for a page has no .md.
func (t *Team) history(projectID string, place api.Place, name string) history {
	return history{
		log:      t.state(projectID, string(place), fmt.Sprintf("%x.jsonl", sha256.Sum256([]byte(name)))),
		contents: t.state(projectID, "versions"),
	}
}

// newest returns up to n versions, or with 0 all, newest first. The log is read as a
// stream because earlier releases rotated it.
func (h history) newest(n int) ([]version, error) {
	var versions []version
	for v, err := range store.Stream[version](h.log).Backward(nil) {
		if err != nil {
			return nil, err
		}
		versions = append(versions, v)
		if len(versions) == n {
			break
		}
	}
	return versions, nil
}

func (h history) file(v version) string { return filepath.Join(h.contents, filepath.Base(v.SHA256)) }

func (h history) open(v version) (io.ReadCloser, error) {
	if v.SHA256 == "" {
		return io.NopCloser(strings.NewReader(v.Text)), nil
	}
	return os.Open(h.file(v))
}

// text returns a version's content, if that is UTF-8 text of a size that Conduit reads.
func (h history) text(v version) (text string, ok bool) {
	if v.SHA256 == "" {
		return v.Text, true
	}
	if v.Size > api.MaxDocument {
		return "", false
	}
	content, err := store.ReadText(h.file(v))
	if err != nil || !utf8.Valid(content) || bytes.IndexByte(content, 0) >= 0 {
		return "", false
	}
	return string(content), true
}

// save copies content to the disk, and returns a version with its digest and size.
func (h history) save(content io.Reader) (version, error) {
	err := os.MkdirAll(h.contents, store.DirMode)
	if err != nil {
		return version{}, err
	}
	next, err := os.CreateTemp(h.contents, ".saving-*")
	if err != nil {
		return version{}, err
	}
	defer os.Remove(next.Name())
	defer next.Close()
	hash := sha256.New()
	size, err := io.Copy(io.MultiWriter(next, hash), content)
	if err != nil {
		return version{}, err
	}
	v := version{SHA256: fmt.Sprintf("%x", hash.Sum(nil)), Size: size}
	err = next.Sync()
	if err != nil {
		return version{}, err
	}
	return v, os.Rename(next.Name(), h.file(v))
}

func (h history) append(v version) error { return store.Log[version](h.log).Append(v) }

// keepPresent records what a file holds now, unless that is its latest version.
func (h history) keepPresent(s folder, name string) error {
	file, info, err := s.openPlain(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer file.Close()
	present, err := h.save(file)
	if err != nil {
		return fmt.Errorf("%s is left as it is, since it could not be kept as a version: %w", name, err)
	}
	latest, err := h.newest(1)
	if err != nil {
		return err
	}
	if len(latest) == 1 && latest[0].digest() == present.SHA256 {
		return nil
	}
	present.Time = info.ModTime()
	present.Author = onDisk
	return h.append(present)
}

// install makes next the latest version, and puts its content in the file.
func (h history) install(s folder, name string, next version) error {
	content, err := h.open(next)
	if err != nil {
		return err
	}
	defer content.Close()
	err = h.keepPresent(s, name)
	if err != nil {
		return err
	}
	err = h.append(next)
	if err != nil {
		return err
	}
	return s.write(name, content)
}

// authorOf says who wrote the text that a document has now.
func (h history) authorOf(document api.Document) string {
	latest, _ := h.newest(1) // the store reports a log that cannot be read
	if len(latest) == 1 {
		text, ok := h.text(latest[0])
		if ok && strings.TrimPrefix(text, "\ufeff") == document.Text {
			return latest[0].Author
		}
	}
	return onDisk
}

// list returns every version, oldest first.
func (h history) list() ([]api.Version, error) {
	versions, err := h.newest(0)
	if err != nil {
		return nil, err
	}
	listed := []api.Version{}
	room := maxListedText
	for i, v := range versions {
		entry := api.Version{Number: len(versions) - i, Time: v.Time, Author: v.Author, Size: cmp.Or(v.Size, int64(len(v.Text))), NoText: true}
		if v.SHA256 != "" {
			entry.File = h.file(v)
		}
		if room > 0 {
			text, ok := h.text(v)
			encoded, _ := json.Marshal(text) // a string always encodes
			room -= len(encoded)
			entry.Text = text
			entry.NoText = !ok
		}
		listed = append(listed, entry)
	}
	slices.Reverse(listed)
	return listed, nil
}

// numbered returns a version by its number, which counts from 1 for the oldest.
func (h history) numbered(number int) (version, error) {
	versions, err := h.newest(0)
	if err != nil {
		return version{}, err
	}
	if number < 1 || number > len(versions) {
		return version{}, fmt.Errorf("there is no version %d; it has %s", number, textfmt.Count(len(versions), "version"))
	}
	return versions[len(versions)-number], nil
}
