package compile

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"conduit/board"
	"conduit/store"
)

// maxSkill is more than a model could turn into cards in one reply.
const maxSkill = 512 << 10

// Skill is a written procedure for an agent.
type Skill struct {
	Path, Text string
	changed    time.Time
}

// ReadSkill reads a skill's file.
func ReadSkill(path string) (Skill, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return Skill{}, fmt.Errorf("read the skill: %w", err)
	case !info.Mode().IsRegular():
		return Skill{}, fmt.Errorf("%s is not a file; name the skill's SKILL.md", path)
	case info.Size() > maxSkill:
		return Skill{}, fmt.Errorf("%s is over %d KiB; split it into several skills", path, maxSkill>>10)
	}
	data, err := store.ReadText(path)
	if err != nil {
		return Skill{}, fmt.Errorf("read the skill: %w", err)
	}
	text := strings.ReplaceAll(string(data), "\r\n", "\n")
	if strings.TrimSpace(text) == "" {
		return Skill{}, fmt.Errorf("%s is empty; write in it what the workflow should do", path)
	}
	path, err = filepath.Abs(path)
	return Skill{path, text, info.ModTime()}, err
}

// Name is the name given, or else that of the folder that a file is in. Its slug
// names the workflow's root.
func Name(given, path string) string {
	whole, _ := filepath.Abs(path) // without a working directory, the path as it is will do
	dir := filepath.Dir(cmp.Or(whole, path))
	if filepath.Base(dir) == board.Home {
		dir = filepath.Dir(dir)
	}
	return cmp.Or(strings.TrimSpace(given), filepath.Base(dir))
}

func (s Skill) hash() string { return fmt.Sprintf("%x", sha256.Sum256([]byte(s.Text))) }

// description is the one in the front matter, or else the first line of the body.
func (s Skill) description() string {
	parts := regexp.MustCompile(`(?s)\A(?:---\n(.*?)\n---\n)?(.*)`).FindStringSubmatch(s.Text)
	if field := regexp.MustCompile(`(?m)^description: *(?:[>|][-+]?)?(.*(?:\n +.*)*)`).FindStringSubmatch(parts[1]); field != nil {
		return strings.Trim(strings.Join(strings.Fields(field[1]), " "), `"'`)
	}
	first, _, _ := strings.Cut(strings.TrimLeft(parts[2], "# \t\n"), "\n")
	return fmt.Sprintf("%.200s", strings.TrimSpace(first))
}
