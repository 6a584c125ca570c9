//go:build !linux

package snapshot

// watcher knows nothing here, so every scan is a full one.
type watcher struct{}

func newWatcher() *watcher                    { return nil }
func (*watcher) add(string)                   {}
func (*watcher) drain(string) map[string]bool { return nil }
func (*watcher) close()                       {}
