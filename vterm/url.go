package vterm

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"unicode"
)

// The person's terminal finds a plain URL on one row by itself. It cannot follow one to
// the next row of a pane, so such a URL is given to it as an OSC 8 link.

// linker takes rows from top to bottom, and replaces those that hold part of a wrapped URL.
type linker struct {
	term    *Terminal
	replace func(y int, styled string)

	// pieces are the rows of the logical line so far, and text is their text.
	pieces []*line
	text   []byte
}

// foundURL is the bytes [from, to) of a logical line, and the argument of their OSC 8.
type foundURL struct {
	from, to int
	link     string
}

// add takes row y, and keeps l if that is wrapped.
func (k *linker) add(y int, l *line, wrapped bool) {
	if !wrapped && len(k.pieces) == 0 {
		return
	}
	k.pieces = append(k.pieces, l)
	k.text = append(k.text, l.text...)
	if wrapped {
		return
	}
	urls := slices.DeleteFunc(findURLs(k.text), k.fitsOneRow)
	start := 0
	for i, piece := range k.pieces {
		end := start + len(piece.text)
		if slices.ContainsFunc(urls, func(u foundURL) bool { return u.from < end && u.to > start }) {
			k.replace(y-len(k.pieces)+1+i, k.term.render(withLinks(piece, start, urls)))
		}
		start = end
	}
	k.pieces = k.pieces[:0]
	k.text = k.text[:0]
}

func (k *linker) fitsOneRow(u foundURL) bool {
	end := 0
	for _, piece := range k.pieces {
		end += len(piece.text)
		if u.from < end {
			break
		}
	}
	return u.to <= end
}

// withLinks copies a row that starts at byte offset of its line. The program's own links stay.
func withLinks(piece *line, offset int, urls []foundURL) *line {
	linked := new(line)
	for c := range piece.cells() {
		for len(urls) > 0 && urls[0].to <= offset {
			urls = urls[1:]
		}
		if len(urls) > 0 && urls[0].from <= offset && c.style.Link == "" {
			c.style.Link = urls[0].link
		}
		linked.add(c.text, c.width, c.style)
		offset += len(c.text)
	}
	return linked
}

func findURLs(text []byte) (urls []foundURL) {
	const separator = "://"
	for at := 0; ; {
		i := bytes.Index(text[at:], []byte(separator))
		if i < 0 {
			return urls
		}
		scheme := schemeEnding(text[at : at+i])
		from := at + i - len(scheme)
		at += i + len(separator)
		if scheme == "" {
			continue
		}
		at += addressLength(text[at:])
		// The id comes from the URL, so that it stays the same as the rows scroll.
		url := text[from:at]
		urls = append(urls, foundURL{from, at, parseLink(fmt.Sprintf("id=%x;%s", crc32.ChecksumIEEE(url), url))})
	}
}

func schemeEnding(text []byte) string {
	for _, scheme := range [...]string{"https", "http", "sftp", "ftp", "file"} {
		if bytes.HasSuffix(text, []byte(scheme)) {
			return scheme
		}
	}
	return ""
}

// addressLength measures what follows "://", without the punctuation of the sentence around it.
func addressLength(text []byte) int {
	open := 0
	end := bytes.IndexFunc(text, func(r rune) bool {
		switch {
		case r == '(' || r == '[':
			open++
		case r == ')' || r == ']':
			open--
		case r > unicode.MaxASCII:
			return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark)
		}
		return open < 0 || strings.ContainsRune(" <>\"`", r)
	})
	if end >= 0 {
		text = text[:end]
	}
	return len(bytes.TrimRight(text, ".,;:!?'"))
}
