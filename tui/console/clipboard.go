package console

import (
	"context"
	"os"
	"os/exec"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
)

// Copy puts text on the clipboard with OSC 52, which also crosses ssh. By
// default tmux drops that sequence, so inside tmux the returned command hands
// the text to tmux too.
func (c *Console) Copy(text string) tea.Cmd {
	c.Write(ansi.SetSystemClipboard(text))
	if os.Getenv("TMUX") == "" {
		return nil
	}
	return func() tea.Msg {
		ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
		defer cancel()
		load := exec.CommandContext(ctx, "tmux", "load-buffer", "-w", "-")
		load.Stdin = strings.NewReader(text)
		// An old tmux has no -w, and then the sequence above is all there is.
		_ = load.Run()
		return nil
	}
}
