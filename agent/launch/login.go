package launch

import (
	"path/filepath"

	"conduit/agent/adapter"
	"conduit/internal/textfmt"
)

// addLogin makes a shell a login shell, if the person has asked for that. A profile may
// replace the PATH. The functions of addShims outlast that, and a shell that has none of
// them gets the shims back from $ENV, which it reads after the profile.
func (l *Launcher) addLogin(launch *adapter.Launch) error {
	settings, _ := l.Settings.Load() // a fault in them gives the defaults
	if !settings.Shell.Login {
		return nil
	}
	switch filepath.Base(launch.Path) {
	case "bash", "zsh", "fish":
		launch.Prepend("--login") // bash takes no long option after a short one
		return nil
	}
	launch.Prepend("-l")
	script := "unset ENV\n"
	if own := launch.Env.Get("ENV"); own != "" {
		script = "ENV=" + textfmt.ShellCommand(own) + "\n" + `[ ! -r "$ENV" ] || . "$ENV"` + "\n"
	}
	script += "PATH=" + textfmt.ShellCommand(l.shimDir()) + ":$PATH\n"
	path, err := launch.Write("env.sh", []byte(script))
	launch.Env = launch.Env.With("ENV", path)
	return err
}
