package vterm

import "strings"

// Status is an OSC 7501 record, in which a program says what it is doing.
// The fields hold no control characters.
type Status struct {
	State   string // idle, working, blocked, done or error
	Kind    string // of a block: permission or question
	ID      string // the part of the program that it is about, such as a subagent
	Message string
}

// Status returns the program's own latest record. A record with an ID counts
// only while it is blocked, since that holds up the person as well.
func (t *Terminal) Status() Status {
	if t.blockedPart.State != "" {
		return t.blockedPart
	}
	return t.status
}

// parseStatus reads "key=value:key=value".
func parseStatus(record string) Status {
	var s Status
	for field := range strings.SplitSeq(record, ":") {
		switch key, value, _ := strings.Cut(field, "="); key {
		case "state":
			s.State = sanitizeLabel(value)
		case "kind":
			s.Kind = sanitizeLabel(value)
		case "id":
			s.ID = sanitizeLabel(value)
		case "msg":
			s.Message = sanitizeLabel(decodeBase64(value))
		}
	}
	return s
}

func (t *Terminal) setStatus(s Status) {
	switch {
	case s.State == "":
		return
	case s.ID == "":
		t.status = s
		t.blockedPart = Status{}
	case s.State == "blocked":
		t.blockedPart = s
	case s.ID == t.blockedPart.ID:
		t.blockedPart = Status{}
	}
	if t.handler.Status != nil {
		t.handler.Status(s)
	}
}
