package board

import (
	"errors"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Time is a moment as it was written, in ISO 8601. The empty Time is null.
type Time string

// At returns t as the files hold it.
func At(t time.Time) Time { return Time(t.UTC().Format("2006-01-02T15:04:05.000Z")) }

func now() Time { return At(time.Now()) }

// Time returns the moment, which is zero if t is empty or malformed.
func (t Time) Time() time.Time {
	moment, _ := time.Parse(time.RFC3339, string(t))
	return moment
}

// MarshalJSONTo implements json.MarshalerTo.
func (t Time) MarshalJSONTo(out *jsontext.Encoder) error { return Nullable(t).MarshalJSONTo(out) }

// Nullable is text that is written as null when empty.
type Nullable string

// MarshalJSONTo implements json.MarshalerTo.
func (n Nullable) MarshalJSONTo(out *jsontext.Encoder) error {
	if n == "" {
		return out.WriteToken(jsontext.Null)
	}
	return out.WriteToken(jsontext.String(string(n)))
}

// ID names a card in a run: its index, or loop::item::sub inside a loop. The
// methods of Status also take a card's legacy id. The empty ID is null.
type ID string

// Index returns the ID of a workflow's card.
func Index(i int) ID { return ID(strconv.Itoa(i)) }

// Index returns the index that id is, if it is one.
func (id ID) Index() (int, bool) {
	i, err := strconv.Atoi(string(id))
	return i, err == nil && i >= 0
}

// MarshalJSONTo implements json.MarshalerTo.
func (id ID) MarshalJSONTo(out *jsontext.Encoder) error { return Nullable(id).MarshalJSONTo(out) }

// UnmarshalJSONFrom takes a number too.
func (id *ID) UnmarshalJSONFrom(in *jsontext.Decoder) error {
	if in.PeekKind() != '0' {
		return errors.ErrUnsupported
	}
	number, err := in.ReadToken()
	*id = ID(number.String())
	return err
}

// Ref points at a sibling card: by its legacy id if Name is set, else by Index.
type Ref struct {
	Index int
	Name  string
}

// Refs returns a card's requires, which is never nil.
func Refs(indexes ...int) []Ref {
	refs := make([]Ref, len(indexes))
	for i, index := range indexes {
		refs[i].Index = index
	}
	return refs
}

func (r Ref) String() string {
	if r.Name != "" {
		return r.Name
	}
	return strconv.Itoa(r.Index)
}

// MarshalJSONTo implements json.MarshalerTo.
func (r Ref) MarshalJSONTo(out *jsontext.Encoder) error {
	if r.Name != "" {
		return out.WriteToken(jsontext.String(r.Name))
	}
	return out.WriteToken(jsontext.Int(int64(r.Index)))
}

// UnmarshalJSONFrom implements json.UnmarshalerFrom. Null and "" point at no card.
func (r *Ref) UnmarshalJSONFrom(in *jsontext.Decoder) error {
	*r = Ref{Index: -1}
	if in.PeekKind() == '0' {
		return json.UnmarshalDecode(in, &r.Index)
	}
	return json.UnmarshalDecode(in, &r.Name)
}
