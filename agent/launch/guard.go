package launch

import (
	"os"

	"conduit/agent/adapter"
	"conduit/agent/guard"
	"conduit/agent/hook"
)

func (l *Launcher) addCommandGuard(launch *adapter.Launch, projectID string) error {
	settings, _ := l.Settings.Load() // a fault in them leaves the guard on
	if settings.CommandGuard != nil && !*settings.CommandGuard {
		return nil
	}
	path := launch.Env.Get("PATH")
	folder := guard.FolderFor(l.Paths, projectID, path)
	launch.GuardFolder = string(folder)
	launch.Env = folder.Environ(launch.Env)
	return l.WriteShims(folder, projectID, path)
}

// WriteShims brings a folder of the command guard up to date with a project's policy and a PATH.
func (l *Launcher) WriteShims(folder guard.Folder, projectID, path string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	return folder.Write(path, l.Hints(projectID), []string{self, hook.GuardCommand, l.Paths.Socket()})
}
