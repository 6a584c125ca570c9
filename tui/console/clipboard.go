package console

import (
	"context"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
)

// copies keeps an earlier text from reaching tmux after a later one.
type copies struct {
	latest  atomic.Pointer[string]
	loading sync.Mutex
}

// Copy puts text on the clipboard with OSC 52, which also crosses ssh. By
// default tmux drops that sequence, so inside tmux the returned command hands
// the text to tmux too.
func (c *Console) Copy(text string) tea.Cmd {
	c.Write(ansi.SetSystemClipboard(text))
	if os.Getenv("TMUX") == "" {
		return nil
	}
	c.copied.latest.Store(&text)
	return func() tea.Msg {
		c.copied.loading.Lock()
		defer c.copied.loading.Unlock()
		if c.copied.latest.Load() != &text {
			return nil
		}
		ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
		defer cancel()
		load := exec.CommandContext(ctx, "tmux", "load-buffer", "-w", "-")
		load.Stdin = strings.NewReader(text)
		// An old tmux has no -w, and then the sequence above is all there is.
		_ = load.Run()
		return nil
	}
}
