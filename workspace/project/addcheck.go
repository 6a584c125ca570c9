package project

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"conduit/internal/api"
	"conduit/store/config"
)

// AddCheck appends a check to settings that have none, and trusts the result. It refuses
// settings that are not trusted, since the person has seen only the command.
func (t Trust) AddCheck(p api.Project, command string) error {
	command = strings.TrimSpace(command)
	if command == "" {
		return errors.New("the command is empty")
	}
	path := FilePath(p, SettingsFile)
	file, err := t.Read(p, SettingsFile)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return err
	case !file.Trusted:
		return fmt.Errorf("%w; see `conduit project trust`", ErrUntrusted)
	}
	setting, err := toml.Marshal(struct {
		Command string `toml:"command"`
	}{command})
	if err != nil {
		return err
	}
	text := strings.TrimLeft(strings.TrimRight(file.Text, "\r\n")+"\n\n[check]\n"+string(setting), "\n")
	if err := config.DecodeTOML(path, []byte(text), new(Settings)); err != nil {
		return fmt.Errorf("%s has a [check] table already; edit it there", path)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		return err
	}
	files, err := t.Files(p)
	if err != nil {
		return err
	}
	return t.Set(p, slices.DeleteFunc(files, func(f api.ProjectFile) bool { return !f.Trusted && f.Text != text }))
}
