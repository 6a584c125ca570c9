package console

import (
	"fmt"
	"image/color"
	"os"
	"time"

	"github.com/charmbracelet/colorprofile"
	uv "github.com/charmbracelet/ultraviolet"
	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"conduit/internal/api"
)

// SetName takes what the terminal calls itself. That may widen the Profile, since ssh
// does not carry COLORTERM.
func (c *Console) SetName(name string) {
	c.Name = name
	if c.Profile > colorprofile.ASCII && hasName(name,
		"alacritty", "contour", "foot", "ghostty", "iterm", "kitty", "konsole", "mintty", "rio", "tmux", "vte", "warp", "wezterm", "xterm", "zellij") {
		c.Profile = colorprofile.TrueColor
	}
}

// RefreshColors has the terminal report its default colours again, as events.
func (c *Console) RefreshColors() {
	c.Write(AskColors)
	// The open probe tells the reader that answers are on their way.
	ask := c.pacer.send(probeEvery)
	if ask {
		c.Write(probe)
	}
}

// InForeground reports whether in and out are a terminal that this process may use now.
func InForeground(in, out *os.File) bool {
	group, err := unix.IoctlGetInt(int(in.Fd()), unix.TIOCGPGRP)
	return err == nil && group == unix.Getpgrp() && term.IsTerminal(int(out.Fd())) && os.Getenv("TERM") != "dumb"
}

// QueryColors asks a terminal that nothing else is reading for its default colours, which
// are empty if it does not tell. It does not ask if that would use up keys typed ahead.
func QueryColors(in, out *os.File) (colors api.Colors, asked bool) {
	cooked, err := term.MakeRaw(int(in.Fd()))
	if err != nil {
		return colors, false
	}
	// A terminal that has gone needs no restoring.
	defer func() { _ = term.Restore(int(in.Fd()), cooked) }()
	input := Input{File: in}
	if input.ready(0) {
		return colors, false
	}
	// Every terminal answers the probe, and in order, so no answer is left for the shell.
	if _, err := out.WriteString(AskColors + probe); err != nil {
		return colors, false
	}
	var decoder uv.EventDecoder
	var reply []byte
	for deadline := time.Now().Add(sequenceTimeout); time.Now().Before(deadline) && input.ready(time.Until(deadline)); {
		// A byte at a time, so that what is typed after the answers stays.
		var next [1]byte
		if _, err := in.Read(next[:]); err != nil {
			break
		}
		reply = append(reply, next[0])
		if bareEscape.Match(reply) || openSequence.Match(reply) {
			continue
		}
		_, event := decoder.Decode(reply)
		reply = nil
		switch e := event.(type) {
		case uv.ForegroundColorEvent:
			colors.Foreground = hexColor(e.Color)
		case uv.BackgroundColorEvent:
			colors.Background = hexColor(e.Color)
		case uv.PrimaryDeviceAttributesEvent:
			return colors, true
		}
	}
	return colors, true
}

func hexColor(c color.Color) string {
	if c == nil {
		return ""
	}
	r, g, b, _ := c.RGBA()
	return fmt.Sprintf("#%02x%02x%02x", r>>8, g>>8, b>>8)
}
