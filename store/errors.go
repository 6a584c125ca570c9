package store

import (
	"log/slog"
	"sync"
)

// access is the reading or the writing of one file.
type access struct {
	path    string
	writing bool
}

// reported is global, as the log is: many readers can do without their file,
// and the person must hear of it all the same.
var reported = struct {
	sync.Mutex
	report func(error)
	told   map[access]string
}{
	report: func(err error) { slog.Warn(err.Error()) },
	told:   map[access]string{},
}

// OnError has report told, in place of the log, of each file that is damaged, newer
// or cannot be written. A lasting fault is told once. report must not use the store.
func OnError(report func(error)) {
	reported.Lock()
	defer reported.Unlock()
	reported.report = report
}

// ended notes how an access went, and returns err.
func (a access) ended(err error) error {
	reported.Lock()
	defer reported.Unlock()
	if err == nil {
		delete(reported.told, a)
	} else if reported.told[a] != err.Error() {
		reported.told[a] = err.Error()
		reported.report(err)
	}
	return err
}

func reading(path string) access { return access{path: path} }
func writing(path string) access { return access{path: path, writing: true} }
