package agent

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"conduit/agent/pane"
)

// outputLog is where an agent's output is logged. The zero one is nowhere.
type outputLog struct {
	file   pane.LogFile
	writer *pane.Log
}

func (a *Agent) newLog(file pane.LogFile) outputLog {
	if file.Path == "" {
		return outputLog{}
	}
	return outputLog{file, pane.NewLog(file.Append, a.Refresh)}
}

func (l outputLog) add(output []byte) {
	if l.writer != nil {
		l.writer.Add(output)
	}
}

func (l outputLog) flush() {
	if l.writer != nil {
		l.writer.Flush()
	}
}

func (l outputLog) warning() string {
	if l.writer != nil {
		if err := l.writer.Err(); err != nil {
			return "its log cannot be written: " + err.Error()
		}
	}
	return ""
}

// StartLog appends what the pane prints from now on to a file, and returns its path. Given
// no path, it goes on with the file in use, or makes one in the state directory.
func (a *Agent) StartLog(path string) (string, error) {
	info := a.Info()
	switch {
	case path == "" && info.Log != "":
		return info.Log, nil
	case path == "":
		path = a.fleet.deps.Paths.In("logs", fmt.Sprintf("%s-%s-%s.log", info.Name, time.Now().Format("20060102-150405"), info.ID))
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return "", fmt.Errorf("start the log: %w", err)
		}
	case !filepath.IsAbs(path):
		return "", fmt.Errorf("start the log: %s is not an absolute path", path)
	}
	file, err := pane.CreateLogFile(path)
	if err != nil {
		return "", fmt.Errorf("start the log: %w", err)
	}
	a.replaceLog(file)
	return path, nil
}

// StopLog ends logging, and returns the file's path, or "" if there was none.
func (a *Agent) StopLog() string { return a.replaceLog(pane.LogFile{}).Path }

func (a *Agent) replaceLog(file pane.LogFile) (before pane.LogFile) {
	var old outputLog
	a.update(func(time.Time) {
		old = a.log
		if file != old.file {
			a.log = a.newLog(file)
		}
	})
	old.flush()
	return old.file
}

func (a *Agent) flushLog() {
	a.mu.Lock()
	log := a.log
	a.mu.Unlock()
	log.flush()
}
