// Package console owns the person's terminal: its modes, its title, and the bytes
// that paint it or raise a desktop notice. Leave undoes all that Enter did, and the
// two may alternate, so that another program can borrow the terminal.
package console

import (
	"fmt"
	"image"
	"os"
	"strings"
	"sync/atomic"

	"github.com/charmbracelet/colorprofile"
	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"conduit/store/config"
	"conduit/tui/draw"
)

const (
	// AskColors makes the terminal report its default colours.
	AskColors = ansi.RequestForegroundColor + ansi.RequestBackgroundColor

	// Both ways of telling Shift+Enter from Enter are asked for; a terminal
	// ignores the one that it lacks.
	enter = ansi.SetModeAltScreenSaveCursor + ansi.HideCursor + ansi.SetModeBracketedPaste +
		ansi.SetModeFocusEvent + ansi.SetModeLightDark + ansi.SetModeUnicodeCore +
		ansi.SetModifyOtherKeys2 + "\x1b[>5u" + AskColors + ansi.RequestNameVersion +
		ansi.ResetModeAutoWrap + ansi.SetModeLeftRightMargin + ansi.RequestModeLeftRightMargin + probe
	enterMouse = ansi.SetModeMouseButtonEvent + ansi.SetModeMouseExtSgr
	leave      = "\x1b[<u" + ansi.ResetModifyOtherKeys + ansi.ResetModeMouseExtSgr + ansi.ResetModeMouseButtonEvent +
		ansi.ResetModeMouseAnyEvent + ansi.ResetModeUnicodeCore + ansi.ResetModeLightDark + ansi.ResetModeFocusEvent + ansi.ResetModeBracketedPaste +
		ansi.ResetModeLeftRightMargin + "\x1b[r" + ansi.SetModeAutoWrap + ansi.ResetStyle + ansi.EraseEntireScreen + "\x1b[0 q" + ansi.ResetModeAltScreenSaveCursor + ansi.ShowCursor
)

// Console is a terminal. It is not safe for concurrent use.
type Console struct {
	// Profile is the range of colours that is sent.
	Profile colorprofile.Profile
	// Name is what the terminal calls itself, once it has answered.
	Name string

	in, out  *os.File
	mouse    bool
	hover    bool
	cooked   *term.State
	renderer renderer
	pacer    pacer
	// margins is set once the terminal has said that it has left and right margins.
	margins atomic.Bool
	frame   []byte
	cursor  draw.Cursor
	title   string
	copied  copies

	deliver       func(uv.Event)
	stopListening func()
}

// New returns the terminal behind in and out, untouched so far.
func New(in, out *os.File, mouse bool) *Console {
	profile := max(colorprofile.Env(os.Environ()), colorprofile.ASCII)
	switch {
	case os.Getenv("NO_COLOR") != "":
		profile = colorprofile.ASCII
	case strings.HasPrefix(os.Getenv("TERM"), "tmux") || os.Getenv("TMUX") != "":
		// tmux takes any colour, and reduces it for the terminal outside.
		profile = colorprofile.TrueColor
	}
	return &Console{Profile: profile, in: in, out: out, mouse: mouse, renderer: renderer{ascii: takesOnlyASCII()}}
}

// Enter takes the terminal over. The next Paint draws everything.
func (c *Console) Enter() error {
	cooked, err := term.MakeRaw(int(c.in.Fd()))
	if err != nil {
		return fmt.Errorf("putting the terminal in raw mode: %w", err)
	}
	c.cooked = cooked
	c.cursor = draw.Cursor{}
	c.hover = false
	c.Forget()
	c.Write(enter)
	if c.mouse {
		c.Write(enterMouse)
	}
	if c.deliver != nil {
		c.stopListening, err = c.listen()
		if err != nil {
			c.Leave()
		}
	}
	return err
}

// Leave gives the terminal back. It does nothing the second time.
func (c *Console) Leave() {
	if c.stopListening != nil {
		c.pacer.awaitAnswers()
		c.stopListening()
		c.stopListening = nil
	}
	if c.cooked != nil {
		c.SetTitle("")
		c.Write(leave)
		// A terminal that has gone needs no restoring.
		_ = term.Restore(int(c.in.Fd()), c.cooked)
		c.cooked = nil
	}
}

// ReportHover says whether the mouse is to be reported with no button held.
func (c *Console) ReportHover(wanted bool) {
	if !c.mouse || wanted == c.hover {
		return
	}
	c.hover = wanted
	if wanted {
		c.Write(ansi.SetModeMouseAnyEvent)
	} else {
		// Resetting one way of tracking ends them all.
		c.Write(ansi.ResetModeMouseAnyEvent + ansi.SetModeMouseButtonEvent)
	}
}

// Measure returns the terminal's size. A terminal may drop cells while it is
// resized, so the next Paint draws everything.
func (c *Console) Measure() image.Point {
	cols, rows, err := term.GetSize(int(c.out.Fd()))
	if err != nil || cols <= 0 || rows <= 0 {
		cols, rows = 80, 24
	}
	c.Forget()
	return image.Pt(cols, rows)
}

// Forget has the next Paint draw everything.
func (c *Console) Forget() { c.renderer.shown = nil }

// Write sends a sequence that changes no cell. A terminal that has gone is
// noticed by its hangup signal.
func (c *Console) Write(sequence string) { _, _ = c.out.WriteString(sequence) }

// Paint sends what has changed since the last Paint, in one write. If nothing has, it
// sends nothing.
func (c *Console) Paint(s *draw.Surface) error {
	r := &c.renderer
	r.out = r.out[:0]
	r.margins = c.margins.Load()
	if r.palette.profile != c.Profile {
		r.palette = palette{profile: c.Profile}
		c.Forget()
	}
	r.render(s.Cells, s.Boxes)
	now := s.Cursor
	if now.Placed {
		r.moveTo(now.At.X, now.At.Y)
	}
	if !now.Visible {
		now.Style = c.cursor.Style
	}
	if now.Style != c.cursor.Style {
		r.out = append(r.out, ansi.SetCursorStyle(now.Style)...)
	}
	if len(r.out) == 0 && now.Visible == c.cursor.Visible {
		return nil
	}

	// A large update may reach the terminal in pieces. So it is synchronized, and for
	// a terminal that cannot do that, the cursor is kept from darting about.
	const onePacket = 512
	large := len(r.out) > onePacket
	shown := c.cursor.Visible
	c.frame = c.frame[:0]
	if large {
		c.frame = append(c.frame, ansi.SetModeSynchronizedOutput...)
	}
	if shown && (!now.Visible || large) {
		c.frame = append(c.frame, ansi.HideCursor...)
		shown = false
	}
	c.frame = append(c.frame, r.out...)
	if now.Visible && !shown {
		c.frame = append(c.frame, ansi.ShowCursor...)
	}
	if large {
		c.frame = append(c.frame, ansi.ResetModeSynchronizedOutput...)
	}
	ask := c.pacer.send(len(c.frame))
	if ask {
		c.frame = append(c.frame, probe...)
	}
	c.cursor = now
	if _, err := c.out.Write(c.frame); err != nil {
		return fmt.Errorf("writing to the terminal: %w", err)
	}
	return nil
}

// Theme returns the theme that suits the settings and the terminal's colours.
func (c *Console) Theme(settings config.Config, terminalIsDark bool) draw.Theme {
	if c.Profile == colorprofile.ASCII {
		return draw.PlainTheme()
	}
	chosen := settings.UI.Theme
	theme := draw.NewTheme(chosen == config.ThemeDark || chosen != config.ThemeLight && terminalIsDark)
	theme.Profile = c.Profile
	return theme
}
