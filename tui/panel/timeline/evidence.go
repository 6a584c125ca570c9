package timeline

import (
	"fmt"
	"slices"

	"conduit/internal/api"
	"conduit/tui/draw"
)

// The anchors of an open turn's sections.
const (
	flagsAnchor = "flags"
	replyAnchor = "reply"
)

// callAnchor names the call at a place in the turn's Calls, from 1.
func callAnchor(place int) string { return fmt.Sprint("call ", place) }

// evidence is a place in an open turn that shows a flag: an anchor, or else the flag's Path.
type evidence struct {
	flag   api.TurnFlag
	anchor string
}

// evidenceIn lists each flag's call and then its file.
func evidenceIn(turn api.Turn) (all []evidence) {
	for _, flag := range turn.Flags {
		if flag.Call > 0 {
			all = append(all, evidence{flag, callAnchor(flag.Call)})
		}
		switch {
		case flag.Path != "":
			all = append(all, evidence{flag: flag})
		case flag.Call > 0:
		case flag.Kind == api.FlagQuestion, flag.Kind == api.FlagUnverifiedClaim:
			all = append(all, evidence{flag, replyAnchor})
		default:
			all = append(all, evidence{flag, flagsAnchor})
		}
	}
	return all
}

func (d *detail) showNextEvidence() {
	all := evidenceIn(d.turn)
	if len(all) == 0 {
		return
	}
	d.evidence = all[(slices.Index(all, d.evidence)+1)%len(all)]
	d.scrollPending = true
}

// scrollToEvidence needs the intro to be laid out. It repeats until the diff has come too.
func (d *detail) scrollToEvidence() {
	d.view.GoToAnchor(flagsAnchor) // in case the call or the file is not listed
	if d.evidence.anchor != "" {
		d.view.GoToAnchor(d.evidence.anchor)
	} else {
		d.view.GoToPath(d.evidence.flag.Path)
	}
	d.scrollPending = !d.diffLoaded
}

// drawEvidence keeps the flag's line in sight above the turn, and returns the room that is left.
func (d *detail) drawEvidence(c draw.Canvas) draw.Canvas {
	if d.evidence.flag.Kind == "" {
		return c
	}
	width := c.Width() - 2
	lines := draw.Clip(draw.Wrap(c.Theme.Warn, draw.Evidence(d.evidence.flag), width), c.Height()/3, width)
	c.Inset(1, 0).Lines(lines)
	c.Put(0, len(lines), c.Theme.Rule(c.Width()))
	return c.Rows(len(lines)+1, c.Height())
}
