package vterm

import (
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

const (
	maxLabel = 4096 // bytes of a title, or of a field of a status
	maxLink  = 2083 // as in other terminals
)

// osc acts on an operating system command. Answers end as the query did.
func (t *Terminal) osc(body, terminator string) {
	command, arg, _ := strings.Cut(body, ";")
	switch command {
	case "0", "2":
		t.setTitle(sanitizeLabel(arg))
	case "4":
		t.reportPalette(arg, terminator)
	case "10", "11", "12":
		t.reportColors(int(command[1]-'0'), arg, terminator)
	case "8":
		t.pen.Link = parseLink(arg)
	case "9", "777":
		if text := parseNotice(command, arg); text != "" && t.handler.Notice != nil {
			t.handler.Notice(text)
		}
	case "52":
		_, data, _ := strings.Cut(arg, ";")
		if text := decodeBase64(data); text != "" && t.handler.Clipboard != nil {
			t.handler.Clipboard(text)
		}
	case "7501":
		if arg == "?" {
			t.reply("\x1b]7501;?%s", terminator)
		} else {
			t.setStatus(parseStatus(arg))
		}
	}
}

func (t *Terminal) setTitle(title string) {
	t.title = title
	if t.handler.Title != nil {
		t.handler.Title(title)
	}
}

// parseNotice reads "9;TEXT" or "777;notify;TITLE;TEXT". It returns "" for the other uses
// of those numbers: ConEmu's commands, such as "9;4" for progress, start with a number.
func parseNotice(command, arg string) string {
	first, rest, _ := strings.Cut(arg, ";")
	switch {
	case command == "9" && strings.Trim(first, "0123456789") != "":
		return sanitizeLabel(arg)
	case command == "777" && first == "notify":
		title, text, _ := strings.Cut(rest, ";")
		if title != "" && text != "" {
			title += ": "
		}
		return sanitizeLabel(title + text)
	}
	return ""
}

// reportPalette answers each "index;?" of OSC 4 from the xterm palette.
func (t *Terminal) reportPalette(arg, terminator string) {
	fields := strings.SplitN(arg, ";", 2*256+1)
	for i := 0; i+1 < len(fields); i += 2 {
		if n, err := strconv.ParseUint(fields[i], 10, 8); err == nil && fields[i+1] == "?" {
			t.reply("\x1b]4;%d;%v%s", n, toRGB(ansi.IndexedColor(n)), terminator)
		}
	}
}

// reportColors answers for the text, the background and the cursor, starting
// at the first of them that the command names.
func (t *Terminal) reportColors(first int, arg, terminator string) {
	for i, c := range []rgb{t.fg, t.bg, t.fg}[first:] {
		var field string
		field, arg, _ = strings.Cut(arg, ";")
		if field == "?" {
			t.reply("\x1b]%d;%v%s", 10+first+i, c, terminator)
		}
	}
}

// parseLink returns OSC 8's argument in printable ASCII, or "" for no link.
func parseLink(arg string) string {
	if _, uri, _ := strings.Cut(arg, ";"); uri == "" || len(arg) > maxLink {
		return ""
	}
	link := make([]byte, 0, len(arg))
	for _, b := range []byte(arg) {
		if b > ' ' && b < del {
			link = append(link, b)
		} else {
			link = fmt.Appendf(link, "%%%02X", b)
		}
	}
	return string(link)
}

// sanitizeLabel makes a program's text one bounded line of UTF-8 without controls.
func sanitizeLabel(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\t':
			return ' '
		case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r):
			return -1
		}
		return r
	}, strings.Clone(strings.ToValidUTF8(s[:min(len(s), maxLabel)], "")))
}

// decodeBase64 returns "" for what is not base64, such as a clipboard query.
func decodeBase64(s string) string {
	b, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(s, "="))
	if err != nil {
		return ""
	}
	return string(b)
}
