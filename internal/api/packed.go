package api

import (
	"strconv"
	"strings"

	"conduit/internal/rpc"
)

// PaintedPacked carries a packed Frame, to a client that has asked for that.
//
// Each field ends in a tab, which no row holds. They are the agent, the cursor, the shift,
// the shape if there is one, and then the edits.
const PaintedPacked rpc.LineEvent = "packed-frame"

// Pack appends the frame as the text of PaintedPacked.
func (f Frame) Pack(b []byte) []byte {
	p := packer{packed: b}
	f.transfer(&p)
	return p.packed
}

// UnpackFrame is the reverse of Pack. It takes a field that is missing or is no number for
// zero, and Screen.Apply skips whatever does not fit.
func UnpackFrame(text string) (f Frame) {
	f.transfer(&packer{unpacking: true, rest: text})
	return f
}

// transfer lists the fields once for both directions.
func (f *Frame) transfer(p *packer) {
	p.text(&f.Agent)
	p.numbers(&f.Cursor.X, &f.Cursor.Y, &f.Cursor.Style, &f.Shift.Top, &f.Shift.Bottom, &f.Shift.By)
	hasShape := f.Shape != nil
	p.flags(&f.Cursor.Hidden, &hasShape)
	if hasShape && p.unpacking {
		f.Shape = new(Shape)
	}
	if hasShape {
		p.numbers(&f.Shape.Size.Cols, &f.Shape.Size.Rows)
		p.flags(&f.Shape.Alternate, &f.Shape.Mouse, &f.Shape.Hover)
	}
	if p.unpacking {
		const fieldsOfEdit = 4
		f.Rows = make([]RowEdit, min(strings.Count(p.rest, "\t")/fieldsOfEdit, MaxSide))
	}
	for i := range f.Rows {
		edit := &f.Rows[i]
		p.numbers(&edit.Y, &edit.Head, &edit.Tail)
		p.text(&edit.Text)
	}
}

// packer appends fields to packed or, when unpacking, takes them from rest.
type packer struct {
	unpacking bool
	packed    []byte
	rest      string
}

func (p *packer) text(field *string) {
	if p.unpacking {
		*field, p.rest, _ = strings.Cut(p.rest, "\t")
		return
	}
	p.packed = append(append(p.packed, *field...), '\t')
}

func (p *packer) numbers(fields ...*int) {
	for _, field := range fields {
		digits := strconv.Itoa(*field)
		p.text(&digits)
		if p.unpacking {
			*field, _ = strconv.Atoi(digits)
		}
	}
}

func (p *packer) flags(fields ...*bool) {
	for _, field := range fields {
		mark := ""
		if *field {
			mark = "y"
		}
		p.text(&mark)
		if p.unpacking {
			*field = mark != ""
		}
	}
}
