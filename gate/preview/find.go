package preview

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"mvdan.cc/sh/v3/pattern"

	"conduit/gate/rules"
)

// candidate is a file that find looks at, and what its expression does to it.
type candidate struct {
	// shown is the path as find prints it.
	shown, path string
	info        fs.FileInfo

	pruned, deleted, deletedWhole bool
}

type predicate func(*candidate) bool

// search reads find's expression.
type search struct {
	rest               []string
	minDepth, maxDepth int
	// depthFirst, which -delete implies, makes -prune do nothing.
	depthFirst bool
	err        error
}

func (s *survey) find(call rules.Call) error {
	if !slices.ContainsFunc(rules.Values(call.Args), func(arg string) bool { return arg == "-delete" || isRemover(arg) }) {
		return errUnknownTool
	}
	args, err := s.expand(call)
	if err != nil {
		return err
	}
	if call.Dir == "" {
		return errNoDir
	}
	start := slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-") || arg == "(" || arg == "!" })
	if start < 0 {
		return nil
	}
	roots, q := args[:start], &search{rest: args[start:], maxDepth: 1 << 30}
	matches := q.alternatives()
	if len(q.rest) > 0 {
		q.refuse(q.rest[0])
	}
	if q.err != nil {
		return q.err
	}
	if len(roots) == 0 {
		roots = []string{"."}
	}
	s.deletes = true
	s.doubtAfter(movesFiles)
	for _, root := range roots {
		if err := s.search(call.Dir, root, q, matches); err != nil {
			return err
		}
	}
	return nil
}

func isRemover(program string) bool {
	return slices.Contains([]string{"rm", "grm", "unlink", "rmdir", "rimraf", "del-cli", "premove"}, filepath.Base(program))
}

func (s *survey) search(dir, root string, q *search, matches predicate) error {
	top, info := locate(under(dir, root))
	if info == nil {
		return nil
	}
	return s.walk(top, func(path string, info fs.FileInfo) (err error) {
		c, depth := candidate{shown: root, path: path, info: info}, 0
		if path != top {
			below := strings.TrimPrefix(path[len(top):], "/")
			c.shown, depth = strings.TrimSuffix(root, "/")+"/"+below, 1+strings.Count(below, "/")
		}
		if depth >= q.minDepth {
			matches(&c)
		}
		if c.deletedWhole && c.shown != "." {
			err = s.deleteTree(path)
		} else if c.deleted {
			err = s.delete(path, info)
		}
		if err == nil && info.IsDir() && (c.pruned && !q.depthFirst || depth >= q.maxDepth) {
			return fs.SkipDir
		}
		return err
	})
}

func (q *search) refuse(word string) {
	q.err, q.rest = cmp.Or(q.err, fmt.Errorf("what find selects with %s is only known when it runs", clip(word))), nil
}

func (q *search) next() (word string) {
	if len(q.rest) == 0 {
		q.err = cmp.Or(q.err, errors.New("find's expression is incomplete"))
		return ""
	}
	word, q.rest = q.rest[0], q.rest[1:]
	return word
}

func (q *search) at(words ...string) bool {
	return len(q.rest) > 0 && slices.Contains(words, q.rest[0])
}

func (q *search) alternatives() predicate {
	first := q.conditions()
	if !q.at("-o", "-or") {
		return first
	}
	q.next()
	second := q.alternatives()
	return func(c *candidate) bool { return first(c) || second(c) }
}

func (q *search) conditions() predicate {
	first := q.primary()
	if len(q.rest) == 0 || q.at("-o", "-or", ")") {
		return first
	}
	second := q.conditions()
	return func(c *candidate) bool { return first(c) && second(c) }
}

func (q *search) primary() predicate {
	switch word := q.next(); word {
	case "(":
		inner := q.alternatives()
		q.next()
		return inner
	case "!", "-not":
		inner := q.primary()
		return func(c *candidate) bool { return !inner(c) }
	case "-name", "-iname", "-path", "-ipath", "-wholename":
		return q.name(word)
	case "-type":
		kind, ok := map[string]fs.FileMode{"f": 0, "d": fs.ModeDir, "l": fs.ModeSymlink}[q.next()]
		if !ok {
			q.refuse(word)
		}
		return func(c *candidate) bool { return c.info.Mode().Type() == kind }
	case "-empty":
		return isEmpty
	case "-mtime":
		return q.days()
	case "-prune":
		return func(c *candidate) bool { c.pruned = true; return true }
	case "-delete":
		q.depthFirst = true
		return func(c *candidate) bool { c.deleted = true; return true }
	case "-exec", "-execdir":
		return q.exec(word)
	case "-mindepth":
		q.minDepth = q.number(word, q.next())
	case "-maxdepth":
		q.maxDepth = q.number(word, q.next())
	case "-depth":
		q.depthFirst = true
	case "-a", "-and", "-print", "-print0":
	default:
		q.refuse(word)
	}
	return func(*candidate) bool { return true }
}

func (q *search) number(word, text string) int {
	n, err := strconv.Atoi(text)
	if err != nil {
		q.refuse(word)
	}
	return n
}

func (q *search) name(word string) predicate {
	var mode pattern.Mode
	if strings.HasPrefix(word, "-i") {
		mode = pattern.NoGlobCase
	}
	matcher, err := compile(q.next(), mode)
	if err != nil {
		q.refuse(word)
	}
	if word == "-name" || word == "-iname" {
		return func(c *candidate) bool { return matcher.MatchString(filepath.Base(c.shown)) }
	}
	return func(c *candidate) bool { return matcher.MatchString(c.shown) }
}

func (q *search) days() predicate {
	text := q.next()
	days := q.number("-mtime", strings.TrimLeft(text, "+-"))
	want := cmp.Compare(strings.Count(text, "+"), strings.Count(text, "-"))
	return func(c *candidate) bool {
		return cmp.Compare(int(time.Since(c.info.ModTime())/(24*time.Hour)), days) == want
	}
}

// exec understands rm with {} as its only operand.
func (q *search) exec(word string) predicate {
	program := q.next()
	var args []string
	for len(q.rest) > 0 && !q.at(";", "+") {
		args = append(args, q.next())
	}
	q.next()
	a := parse(args, "")
	if !isRemover(program) || !slices.Equal(a.operands, []string{"{}"}) {
		q.refuse(word)
	}
	whole := a.has("-r -R --recursive") || filepath.Base(program) == "rimraf"
	return func(c *candidate) bool {
		c.deleted, c.deletedWhole = true, c.deletedWhole || whole
		return true
	}
}

func isEmpty(c *candidate) bool {
	if !c.info.IsDir() {
		return c.info.Mode().IsRegular() && c.info.Size() == 0
	}
	entries, err := os.ReadDir(c.path)
	return err == nil && len(entries) == 0
}
