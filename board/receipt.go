package board

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"conduit/store"
)

// MaxReceipt is the most bytes in a receipt. It can name larger files.
const MaxReceipt = 4 << 20

// clockSlack allows for file systems that keep coarse times.
const clockSlack = 2 * time.Second

var artifactMention = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("artifacts/([^\\s\"'`()<>\\[\\]]+)") })

// Receipt is the file in which a worker shows what it did.
type Receipt struct {
	// Name is relative to artifacts/.
	Name string
	Path string
	Text string
	// Hash is the SHA-256 of Text, in hex.
	Hash string
	// Files are the receipt and the existing artifacts that it mentions.
	Files []string
}

// ReceiptName returns the name of a card's receipt in artifacts/.
func ReceiptName(id ID, card Card) string {
	// A loop's item is often a path, and must not lead out of the folder.
	return strings.NewReplacer("::", "__", "/", "%2F").Replace(string(id)) + "-" + Slug(card.Label()) + ".md"
}

// ReceiptPath returns the file that a card's worker must write.
func (r Root) ReceiptPath(id ID, card Card) string {
	return r.Path(artifactsDir, ReceiptName(id, card))
}

// Receipt reads a card's receipt. If it is missing, empty, too large or left from
// before this run, the error says so, fit to be feedback, and only Name and Path are set.
func (s *Status) Receipt(id ID) (Receipt, error) {
	e, err := s.Find(id)
	if err != nil {
		return Receipt{}, err
	}
	return s.receipt(e)
}

func (s *Status) receipt(e Entry) (Receipt, error) {
	r := Receipt{Name: ReceiptName(e.ID, e.Card)}
	if e.State == Done && plainName(e.Receipt) {
		r.Name = e.Receipt // the title may have changed since
	} else if s.hasLegacyReceipt(e) {
		r.Name = ReceiptName(ID(e.Card.Name), e.Card)
	}
	r.Path = filepath.Join(s.artifacts(), r.Name)
	file, err := os.Stat(r.Path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return r, fmt.Errorf("there is no receipt; write it to %s", r.Path)
	case err != nil:
		return r, err
	case !file.Mode().IsRegular():
		return r, fmt.Errorf("the receipt %s is not a plain file", r.Path)
	case file.Size() > MaxReceipt:
		return r, fmt.Errorf("the receipt %s is over %d MiB; put the bulk in another file and name that in it", r.Path, MaxReceipt>>20)
	case e.State != Done && s.predates(r.Name, file):
		return r, fmt.Errorf("the receipt %s is stale, left from before this run; write it afresh", r.Path)
	}
	text, err := store.ReadText(r.Path)
	if err != nil {
		return r, err
	}
	if blank(string(text)) {
		return r, fmt.Errorf("the receipt %s is empty; write in it what was done", r.Path)
	}
	r.Text = strings.ReplaceAll(string(text), "\r\n", "\n")
	r.Hash = fmt.Sprintf("%x", sha256.Sum256([]byte(r.Text)))
	r.Files = []string{r.Name}
	for _, match := range artifactMention().FindAllStringSubmatch(r.Text, -1) {
		name := strings.TrimRight(match[1], ".,;:!?*")
		if file, err := os.Stat(filepath.Join(s.artifacts(), name)); err == nil && file.Mode().IsRegular() && filepath.IsLocal(name) {
			r.Files = appendNew(r.Files, name)
		}
	}
	return r, nil
}

// hasLegacyReceipt reports whether the card's latest receipt is named by its legacy id, as
// a script for conductor-board names it. A dispatcher's workers are told the name to use.
func (s *Status) hasLegacyReceipt(e Entry) bool {
	if e.Card.Name == "" || e.loop != nil || s.root.Dispatcher() != nil {
		return false
	}
	legacy, err := os.Stat(s.root.ReceiptPath(ID(e.Card.Name), e.Card))
	if err != nil {
		return false
	}
	indexed, err := os.Stat(s.root.ReceiptPath(e.ID, e.Card))
	return err != nil || legacy.ModTime().After(indexed.ModTime())
}

func (s *Status) artifacts() string { return s.root.Path(artifactsDir) }

// predates reports whether a file is left from before this run. It uses Leftovers if
// Conduit began the run, and otherwise the file's time.
func (s *Status) predates(name string, file fs.FileInfo) bool {
	return s.Leftovers[name] == stamp(file) || file.ModTime().Add(clockSlack).Before(s.StartedAt.Time())
}

// leftovers records the artifacts so recent that their time alone could not tell them from
// a new run's.
func (r Root) leftovers() map[string]string {
	found := map[string]string{}
	entries, _ := os.ReadDir(r.Path(artifactsDir)) // no folder, no leftovers
	for _, entry := range entries {
		if file, err := os.Stat(r.Path(artifactsDir, entry.Name())); err == nil && time.Since(file.ModTime()) < 2*clockSlack {
			found[entry.Name()] = stamp(file)
		}
	}
	return found
}

func stamp(file fs.FileInfo) string { return file.ModTime().UTC().Format(time.RFC3339Nano) }

func (s *Step) addArtifacts(names []string) { s.Artifacts = appendNew(s.Artifacts, names...) }

func appendNew(list []string, names ...string) []string {
	for _, name := range names {
		if !slices.Contains(list, name) {
			list = append(list, name)
		}
	}
	return list
}
