package documents

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/tui/client"
	"conduit/tui/panel"
)

// draft is a page's copy on this machine.
type draft struct {
	page, file string
	// base is the text that the edit began from.
	base string
}

func (p *Panel) create(page string) tea.Cmd {
	page = strings.TrimSuffix(page, ".md")
	if page == "" {
		return nil
	}
	return p.edit(page)
}

// edit opens the editor on a page, new or not. Reading it first also finds a bad
// name before anything is typed under it.
func (p *Panel) edit(page string) tea.Cmd {
	if why := p.host.ReadOnlyReason(); why != "" {
		p.host.Notify(why)
		return nil
	}
	if d := p.drafts[page]; d != nil {
		return p.openEditor(d)
	}
	return client.Call(p.host.Server(), api.OpenDocument, p.ref(page), func(present api.Document, err error) tea.Cmd {
		switch {
		case p.closed:
			return nil
		case err != nil:
			p.err = err
			return nil
		case present.Partial || present.Binary:
			p.err = fmt.Errorf("only text of up to %d KB is edited here; the file is in %s", api.MaxDocument>>10, p.listing.Dir)
			return nil
		}
		p.name.SetValue("")
		d, err := newDraft(page, present.Exact())
		p.err = err
		if err != nil {
			return nil
		}
		return p.openEditor(d)
	})
}

func newDraft(page, text string) (*draft, error) {
	file, err := os.CreateTemp("", "conduit-wiki-*.md")
	if err == nil {
		_, err = file.WriteString(text)
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		return nil, fmt.Errorf("making a copy to edit: %w", err)
	}
	return &draft{page: page, file: file.Name(), base: text}, nil
}

func (p *Panel) openEditor(d *draft) tea.Cmd {
	return panel.Edit(p.host, d.file, 0, func(failure error) tea.Cmd {
		text, err := os.ReadFile(d.file)
		switch {
		case err == nil && string(text) == d.base, errors.Is(err, fs.ErrNotExist):
			p.discard(d)
			p.err = failure
			p.host.Notify("Nothing was changed.")
		case failure != nil || err != nil:
			p.keepDraft(d, cmp.Or(failure, err))
		case !utf8.Valid(text):
			p.keepDraft(d, errors.New("it is not UTF-8"))
		default:
			return p.save(d, string(text))
		}
		return nil
	})
}

// save writes the page, and says so if that replaces what somebody wrote meanwhile.
func (p *Panel) save(d *draft, text string) tea.Cmd {
	return client.Call(p.host.Server(), api.ReadDocument, p.ref(d.page), func(present api.Document, readErr error) tea.Cmd {
		return client.Call(p.host.Server(), api.WriteDocument, api.DocumentWrite{DocumentRef: p.ref(d.page), Text: text}, func(_ rpc.None, err error) tea.Cmd {
			if err != nil {
				p.keepDraft(d, err)
				return nil
			}
			p.discard(d)
			if readErr == nil && present.Exact() != d.base {
				return p.showWritten(d.page, "Saved over a change made meanwhile ("+present.Author+"), which is kept among the versions.")
			}
			return p.showWritten(d.page, "Saved "+d.page+".")
		})
	})
}

func (p *Panel) restore(page string, number int) tea.Cmd {
	return client.Call(p.host.Server(), api.RestoreVersion, api.VersionRef{DocumentRef: p.ref(page), Number: number}, func(_ rpc.None, err error) tea.Cmd {
		p.err = err
		if err != nil {
			return nil
		}
		return p.showWritten(page, "Restored that version of "+page+".")
	})
}

// showWritten goes to a page that has just been written.
func (p *Panel) showWritten(page, notice string) tea.Cmd {
	p.host.Notify(notice)
	p.search.SetValue("")
	p.wanted = page
	p.history = nil
	return tea.Batch(p.find(), p.Refresh())
}

func (p *Panel) keepDraft(d *draft, cause error) {
	p.drafts[d.page] = d
	p.err = fmt.Errorf("%s is not saved: %w\nYour text is kept in %s, and editing the page again opens it", d.page, cause, d.file)
	if p.closed {
		p.host.Notify(p.err.Error())
	}
}

func (p *Panel) discard(d *draft) {
	delete(p.drafts, d.page)
	_ = os.Remove(d.file)
}

// OnClose implements panel.CloseListener.
func (p *Panel) OnClose() tea.Cmd {
	p.closed = true
	var files []string
	for _, d := range p.drafts {
		files = append(files, d.file)
	}
	slices.Sort(files)
	if files != nil {
		p.host.Notify("What was not saved is kept in " + strings.Join(files, ", "))
	}
	return nil
}
