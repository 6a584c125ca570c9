package cli

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"conduit/internal/api"
)

type sizeFlag api.Size

func (*sizeFlag) Type() string   { return "COLSxROWS" }
func (*sizeFlag) String() string { return "" }

func (s *sizeFlag) Set(text string) error {
	cols, rows, _ := strings.Cut(text, "x")
	s.Cols, _ = strconv.Atoi(cols) // what is no number is 0
	s.Rows, _ = strconv.Atoi(rows)
	if min(s.Cols, s.Rows) < 1 || max(s.Cols, s.Rows) > api.MaxSide {
		return fmt.Errorf("write it like 120x40, from 1x1 to %dx%[1]d", api.MaxSide)
	}
	return nil
}

// positive is a count that is 0 until it is given.
type positive int

func (*positive) Type() string     { return "number" }
func (p *positive) String() string { return strconv.Itoa(int(*p)) }

func (p *positive) Set(text string) error {
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil || n < 1 {
		return errors.New("it must be a whole number, 1 or more")
	}
	*p = positive(n)
	return nil
}

// orVariable takes a count that was not given from the environment.
func (p *positive) orVariable(name string) error {
	if text := os.Getenv(name); *p == 0 && text != "" {
		if err := p.Set(text); err != nil {
			return fmt.Errorf("%s is %q, but %w", name, text, err)
		}
	}
	return nil
}

func (p *positive) milliseconds() time.Duration { return time.Duration(*p) * time.Millisecond }
