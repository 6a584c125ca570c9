package rpcpane

import (
	"fmt"
	"strings"

	"charm.land/bubbles/v2/key"
	"charm.land/bubbles/v2/textarea"
	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/textfmt"
)

const (
	maxBoxRows = 8
	// A paste over maxInline bytes shows as a token, which keeps the box quick.
	maxInline = 2000
)

// box is a text input that grows with its content.
type box struct {
	area textarea.Model
	// pastes are pairs of a token and the text that it stands for.
	pastes []string
	width  int
}

func newBox(placeholder string) box {
	area := textarea.New()
	area.Placeholder = textfmt.VisibleLine(placeholder)
	area.ShowLineNumbers = false
	area.DynamicHeight = true
	area.MaxWidth = 0
	area.MaxHeight = maxBoxRows
	area.MaxContentHeight = api.MaxText
	area.KeyMap.InsertNewline = key.NewBinding(key.WithKeys("ctrl+j", "alt+enter", "shift+enter"))
	area.SetPromptFunc(2, func(at textarea.PromptInfo) string {
		if at.LineNumber == 0 {
			return "› "
		}
		return "  "
	})
	area.SetVirtualCursor(false)
	area.SetStyles(textarea.Styles{Focused: textarea.StyleState{Prompt: accent, Placeholder: faint, Selection: plain.Reverse(true)}})
	area.SetHeight(1)
	area.Focus()
	return box{area: area}
}

func (b *box) fit(width, paneHeight int) {
	rows := min(max(paneHeight/3, 1), maxBoxRows)
	if width != b.width || rows != b.area.MaxHeight {
		b.width, b.area.MaxHeight = width, rows
		b.area.SetWidth(width)
	}
}

// paste inserts text. Text that is long, or that the textarea would alter or hide, is
// shown as a token and expanded again by text.
func (b *box) paste(text string) {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	if len(text) > maxInline || textfmt.Visible(text) != text {
		token := fmt.Sprintf("[Pasted text %d: %d bytes]", len(b.pastes)/2+1, len(text))
		b.pastes = append(b.pastes, token, text)
		text = token
	}
	b.area, _ = b.area.Update(tea.PasteMsg{Content: text})
}

func (b *box) text() string { return strings.NewReplacer(b.pastes...).Replace(b.area.Value()) }

func (b *box) empty() bool { return b.area.Value() == "" }

func (b *box) clear() {
	b.area.Reset()
	b.pastes = nil
}
