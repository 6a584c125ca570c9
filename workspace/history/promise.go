package history

import (
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"conduit/internal/textfmt"
)

// Promise is what a gate says about undo. It starts with Yes, Partly, Maybe or No.
type Promise string

// Refused is the promise for a command whose damage cannot be saved.
func Refused(why error) Promise { return Promise("No: " + textfmt.VisibleLine(why.Error())) }

// Promise says whether the plan could be saved.
func (s Store) Promise(p Plan) Promise {
	gaps := textfmt.VisibleLine(strings.Join(p.Gaps, "; "))
	switch err := s.Admit(p); {
	case err != nil:
		return Refused(err)
	case p.Unfinished:
		return "Maybe: there was no time to find everything; what is found on approval is saved"
	case p.Empty() && gaps == "":
		return "Nothing to save"
	case p.Empty():
		return Promise("No: " + gaps)
	case gaps != "":
		return Promise("Partly: what is counted is saved, but " + gaps)
	}
	return Promise(fmt.Sprintf("Yes: saved first, and `conduit undo` restores it for %d days", MaxAge/(24*time.Hour)))
}

// Keeps reports whether p is as good as what was promised earlier.
func (p Promise) Keeps(earlier Promise) bool { return p.strength() >= earlier.strength() }

func (p Promise) strength() int {
	switch word, _, _ := strings.Cut(string(p), ":"); word {
	case "Yes", "Nothing to save":
		return 2
	case "Partly":
		return 1
	}
	return 0
}

// Admit fails if the plan is one that Save would refuse.
func (s Store) Admit(p Plan) error {
	if len(p.Files) > MaxFiles {
		return fmt.Errorf("it is over the limit of %s files", textfmt.Thousands(MaxFiles))
	}
	if _, bytes := p.size(); bytes > MaxBytes {
		return fmt.Errorf("it is over the limit of %s", textfmt.ByteSize(MaxBytes))
	}
	for _, f := range p.Files {
		if f.Path == s.dir || f.Path == filepath.Dir(s.dir) {
			return fmt.Errorf("it deletes %s, where the copy would be kept", f.Path)
		}
	}
	return nil
}
