// Package workcopy gives each card of a workflow a copy of the checkout to work in, and
// brings the work back.
//
// A copy has the checkout's files as they stand. In a repository it is also a detached
// worktree. What changes in it is recorded as history records it, and lands by a three-way
// merge that never replaces newer work.
//
// Each card has a record, which is saved before its copy is made and deleted after that
// has gone. So whenever a process is killed, the next finds every copy.
package workcopy

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"conduit/store"
	"conduit/workspace/history/content"
	"conduit/workspace/history/snapshot"
	"conduit/workspace/project"
)

// Config says where a workflow's copies come from, and where they go.
type Config struct {
	// Dir is where a worker would stand without a copy.
	Dir string
	// Folder returns the folder for the copies, and Name starts their names.
	Folder func() (string, error)
	Name   string
	// State is a private folder for the records.
	State string
	// Kept is the folder for work that never landed.
	Kept string
	// Setup, if set, makes a new copy ready for work. What it changes never lands.
	Setup func(ctx context.Context, top string) error
}

// Set is one workflow's copies. Different cards may use it at once.
type Set struct {
	config Config
	// checkout is the top of the one that is copied.
	checkout string

	// changing is held to copy the checkout or to change it.
	changing sync.Mutex
	// landings counts those that changed the checkout, and madeAfter has that count as of
	// each card's copy.
	landings  int
	madeAfter map[int]int

	contents func() (*content.Store, error)
}

// New returns the set. It reads nothing yet.
func New(c Config) *Set {
	s := &Set{config: c, checkout: project.Checkout(c.Dir), madeAfter: map[int]int{}}
	s.forgetContents()
	return s
}

func (s *Set) forgetContents() {
	s.contents = sync.OnceValues(func() (*content.Store, error) { return content.Open(s.contentDir()) })
}

func (s *Set) contentDir() string { return filepath.Join(s.config.State, "content") }

// Checkout is the top of the checkout that is copied.
func (s *Set) Checkout() string { return s.checkout }

// record is what is stored of a card's copy.
type record struct {
	Card int    `json:"card"`
	Run  string `json:"run"`
	// Top is the copy, and is empty until the first is whole. Spare is where the next is
	// made, and whatever is there may be deleted.
	Top   string `json:"top"`
	Spare string `json:"spare"`
	// Base is the commit that the copy began at, if any.
	Base string `json:"base,omitempty"`
	// Began is when the work began, and Since when the oldest of its unlisted products could be made.
	Began time.Time `json:"began"`
	Since time.Time `json:"since"`

	// Changes are the worker's, oldest first.
	Changes []snapshot.FileChange `json:"changes,omitempty"`
	// Products are the build output and new repositories that it has made, from Top.
	Products []snapshot.Name `json:"products,omitempty"`
	// Tip is the last of its commits. Stray is set instead if those do not simply follow Base.
	Tip   string `json:"tip,omitempty"`
	Stray string `json:"stray,omitempty"`
	// Landed means that its work is in the checkout, or is kept elsewhere.
	Landed bool `json:"landed,omitempty"`
}

func (r record) hasWork() bool {
	return !r.Landed && (len(r.Changes)+len(r.Products) > 0 || r.Tip != "")
}

func (s *Set) doc(card int) store.Doc[record] {
	return store.Doc[record](filepath.Join(s.config.State, "cards", strconv.Itoa(card)+".json"))
}

func (s *Set) save(r record) error { return s.doc(r.Card).Save(r) }

// load returns the record of a card that has a copy.
func (s *Set) load(card int) (record, error) {
	r, err := s.doc(card).Load()
	if err == nil && r.Top == "" {
		err = fmt.Errorf("card %d has no copy", card)
	}
	return r, err
}

// Copy is a place to work in.
type Copy struct {
	// Top is its root, and Dir the place in it that matches Config.Dir.
	Top, Dir string
	// GitDirs are the folders outside it that a commit writes to.
	GitDirs []string
	// Dropped is set if the card's earlier work could not be brought into it.
	Dropped *Conflict
}

// dirIn returns the place in a copy that matches Config.Dir.
func (s *Set) dirIn(top string) string {
	dir, _ := filepath.EvalSymlinks(s.config.Dir) // if it has gone, the top will do
	return top + strings.TrimPrefix(dir, s.checkout)
}

func (s *Set) copyOf(r record) (Copy, error) {
	c := Copy{Top: r.Top, Dir: s.dirIn(r.Top)}
	if r.Base != "" {
		c.GitDirs = GitDirs(r.Top)
	}
	return c, os.MkdirAll(c.Dir, 0o777)
}

// GitDirs returns the folders that a commit in a checkout writes to. For a linked worktree
// they hold neither hooks nor settings.
func GitDirs(top string) []string {
	own, common := project.GitDir(top), project.CommonDir(top)
	if own == "" {
		return nil
	}
	dirs := []string{own}
	for _, name := range []string{"objects", "refs", "logs", "lfs"} {
		if dir := filepath.Join(common, name); own != common && project.CheckDir(dir) == nil {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// Has reports whether a card has a copy.
func (s *Set) Has(card int) bool {
	_, err := s.load(card)
	return err == nil
}

// Open returns a fresh copy for a card, with the work of its earlier attempts in it. If
// that work conflicts with the checkout, it is kept aside instead.
func (s *Set) Open(ctx context.Context, card int, run string) (Copy, error) {
	if !s.Has(card) {
		return s.renew(ctx, record{Card: card, Run: run})
	}
	c, err := s.Update(ctx, card)
	conflict, conflicted := errors.AsType[*Conflict](err)
	if !conflicted {
		return c, err
	}
	conflict.Kept, err = s.Remove(ctx, card)
	if err != nil {
		return Copy{}, err
	}
	c, err = s.renew(ctx, record{Card: card, Run: run})
	c.Dropped = conflict
	return c, err
}

// Update moves a card's work to a fresh copy. With a *Conflict it stays where it is.
func (s *Set) Update(ctx context.Context, card int) (Copy, error) {
	r, err := s.scanned(ctx, card)
	if err != nil {
		return Copy{}, err
	}
	return s.renew(ctx, r)
}

// renew makes the spare copy, brings the work of the other into it, and deletes that.
func (s *Set) renew(ctx context.Context, old record) (Copy, error) {
	if old.Top == "" {
		folder, err := s.config.Folder()
		if err != nil {
			return Copy{}, err
		}
		old.Spare = filepath.Join(folder, fmt.Sprintf("%s-%da", s.config.Name, old.Card))
	}
	if err := errors.Join(s.save(old), s.erase(old.Spare)); err != nil {
		return Copy{}, err
	}
	next := record{Card: old.Card, Run: old.Run, Top: old.Spare, Spare: old.Top}
	if next.Spare == "" {
		next.Spare = strings.TrimSuffix(next.Top, "a") + "b"
	}
	landings, err := s.build(ctx, &next)
	if err == nil && old.hasWork() {
		err = s.carry(ctx, old, &next)
	}
	if err == nil {
		err = s.save(next)
	}
	if err != nil {
		return Copy{}, errors.Join(err, s.erase(next.Top))
	}
	s.changing.Lock()
	s.madeAfter[next.Card] = landings
	s.changing.Unlock()
	c, err := s.copyOf(next)
	return c, errors.Join(err, s.erase(next.Spare))
}

func (s *Set) carry(ctx context.Context, old record, next *record) error {
	if _, err := s.merge(ctx, old, next.Top); err != nil {
		return err
	}
	next.Began = old.Began
	next.Products = old.Products
	next.Stray = old.Stray
	return s.scan(ctx, next, func(record) error { return nil })
}

// Overtaken reports whether another card may have landed since a card's copy was made.
func (s *Set) Overtaken(card int) bool {
	s.changing.Lock()
	defer s.changing.Unlock()
	landings, known := s.madeAfter[card]
	return !known || landings != s.landings
}

// Remove deletes a card's copy. Work that has not landed is first written to the folder
// that it returns.
func (s *Set) Remove(ctx context.Context, card int) (kept string, err error) {
	r, err := s.doc(card).Load()
	if err == nil && r.Top != "" {
		r, err = s.scanned(ctx, card)
	}
	if err == nil && r.hasWork() {
		kept, err = s.keep(ctx, r)
	}
	if err != nil {
		return "", err
	}
	// First, so that a copy that is half deleted is never read as the worker's deletions.
	r.Landed = true
	if err := s.save(r); err != nil {
		return kept, err
	}
	if err := errors.Join(s.erase(r.Top), s.erase(r.Spare)); err != nil {
		return kept, err
	}
	return kept, s.doc(card).Remove()
}

// Sweep removes every copy, but for those that hold work and are still needed. It returns
// where each card's work is left. No other method may run meanwhile.
func (s *Set) Sweep(ctx context.Context, needed func(card int, run string) bool) (left map[int]string, err error) {
	docs, err := store.DocsIn[record](filepath.Dir(string(s.doc(0))))
	left = map[int]string{}
	stays := false
	for _, doc := range docs {
		r, sweepErr := doc.Load()
		if sweepErr == nil && r.Top != "" {
			r, sweepErr = s.scanned(ctx, r.Card)
		}
		switch {
		case sweepErr != nil:
		case r.hasWork() && needed(r.Card, r.Run):
			stays = true
			left[r.Card] = r.Top
			sweepErr = s.erase(r.Spare)
		default:
			var kept string
			kept, sweepErr = s.Remove(ctx, r.Card)
			if kept != "" {
				left[r.Card] = kept
			}
		}
		err = errors.Join(err, sweepErr)
	}
	if err == nil && !stays {
		s.forgetContents()
		err = os.RemoveAll(s.config.State)
	}
	return left, err
}
