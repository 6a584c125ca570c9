package history

import (
	"path/filepath"
	"sync"

	"conduit/workspace/history/content"
	"conduit/workspace/history/turn"
)

// projectHistory is one project's folder:
//
//	content/     the bytes of every version
//	checkouts/   the latest snapshot of each checkout, and its open calls
//	agents/      a turn.Folder for each agent
//	saves/       a folder for each command that `conduit undo` can take back
//	pending/     rewinds and undos that are under way
type projectHistory struct {
	history *History
	id, dir string

	// using is shared by all who read or add content. Whoever deletes any has it alone.
	// It comes before a checkout's lock.
	using sync.RWMutex

	mu        sync.Mutex
	store     *content.Store
	checkouts map[string]*checkout
}

func (p *projectHistory) in(elem ...string) string {
	return filepath.Join(p.dir, filepath.Join(elem...))
}

func (p *projectHistory) agent(id string) turn.Folder { return turn.Folder(p.in("agents", id)) }

func (p *projectHistory) agents() (folders []turn.Folder) {
	for _, dir := range foldersIn(p.in("agents")) {
		folders = append(folders, turn.Folder(dir))
	}
	return folders
}

// withStore runs use while no content can be deleted.
func (p *projectHistory) withStore(use func(*content.Store) error) error {
	p.using.RLock()
	defer p.using.RUnlock()
	store, err := p.openStore()
	if err != nil {
		return err
	}
	return use(store)
}

// openStore opens the store afresh if its files have been deleted.
func (p *projectHistory) openStore() (_ *content.Store, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.store == nil || !p.store.Intact() {
		p.store, err = content.Open(p.in("content"))
	}
	return p.store, err
}

// withCheckout runs use while nothing else scans the checkout or takes changes back in it.
func (p *projectHistory) withCheckout(root string, use func(*checkout) error) error {
	return p.withStore(func(store *content.Store) error {
		c := p.checkout(root)
		c.mu.Lock()
		defer c.mu.Unlock()
		c.open(store)
		return use(c)
	})
}

func (p *projectHistory) checkout(root string) *checkout {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.checkouts == nil {
		p.checkouts = map[string]*checkout{}
	}
	if p.checkouts[root] == nil {
		p.checkouts[root] = newCheckout(p, root)
	}
	return p.checkouts[root]
}

// closeAll lets go of all that is in memory. Using is held alone.
func (p *projectHistory) closeAll() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, c := range p.checkouts {
		c.close()
	}
	if p.store != nil {
		_ = p.store.Sync() // it closes the file either way
	}
	p.store = nil
}
