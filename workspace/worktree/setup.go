package worktree

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"conduit/internal/api"
	"conduit/internal/bounded"
	"conduit/internal/git"
	"conduit/workspace/project"
)

// maxSetupOutput is how many bytes from the end of the set-up command's output an error quotes.
const maxSetupOutput = 4 << 10

// setup makes a new checkout ready for work.
type setup project.WorktreeSettings

// readSetup returns an empty setup for settings that are not trusted, and says so.
func (m Manager) readSetup(p api.Project) (_ setup, skipped []string, _ error) {
	settings, err := project.TrustIn(m.Paths).Settings(p)
	if errors.Is(err, project.ErrUntrusted) {
		return setup{}, []string{err.Error() + ", so nothing was copied or set up; see `conduit project trust`"}, nil
	}
	return setup(settings.Worktree), nil, err
}

func (s setup) apply(ctx context.Context, t Tree, env []string) (skipped []string, err error) {
	skipped, err = s.copyIgnored(ctx, t, env)
	if err != nil || s.Setup == "" {
		return skipped, err
	}
	output := bounded.New(maxSetupOutput, bounded.KeepEnd)
	cmd := git.Detached(ctx, "/bin/sh", "-c", s.Setup)
	cmd.Dir = t.Dir
	cmd.Stdout = output
	cmd.Stderr = output
	cmd.Env = append(t.Port.In(git.Environ(env)), "PWD="+t.Dir, "CONDUIT_PROJECT_DIR="+project.MainCheckout(t.Repo))
	if err := cmd.Run(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return nil, fmt.Errorf("the set-up command of %s failed (%w), so the agent was not started:\n$ %s\n%s",
			project.SettingsFile, err, strings.TrimSpace(s.Setup), strings.TrimSpace(output.String()))
	}
	return skipped, nil
}

func (s setup) copyIgnored(ctx context.Context, t Tree, env []string) (skipped []string, err error) {
	main := project.MainCheckout(t.Repo)
	from, err := os.OpenRoot(main)
	if err != nil {
		return nil, err
	}
	defer from.Close()
	to, err := os.OpenRoot(t.Dir)
	if err != nil {
		return nil, err
	}
	defer to.Close()
	for _, glob := range s.Copy {
		names, err := git.Repo{Dir: main, Env: env}.Fields(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--", ":(glob)"+glob)
		if err != nil {
			return nil, err
		}
		if len(names) == 0 {
			skipped = append(skipped, fmt.Sprintf("%q matches no ignored file to copy", glob))
		}
		for _, name := range names {
			if info, err := from.Stat(name); err != nil || !info.Mode().IsRegular() {
				skipped = append(skipped, name+" was not copied, as it does not lead to a plain file inside the repository")
			} else if err := copyFile(from, to, name, info.Mode().Perm()); err != nil {
				return nil, fmt.Errorf("copy %s to the worktree: %w", name, err)
			}
		}
	}
	return skipped, nil
}

// copyFile leaves alone a file that is there already.
func copyFile(from, to *os.Root, name string, mode fs.FileMode) error {
	source, err := from.Open(name)
	if err != nil {
		return err
	}
	defer source.Close()
	if err := to.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	target, err := to.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}
