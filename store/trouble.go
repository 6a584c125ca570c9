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

// troubles is the process's, as its log is: many readers can do without their file,
// and the person must hear of it all the same.
var troubles = struct {
	sync.Mutex
	hear func(error)
	told map[access]string
}{
	hear: func(err error) { slog.Warn(err.Error()) },
	told: map[access]string{},
}

// OnTrouble has hear told, in place of the log, of each file that is damaged, newer
// or cannot be written. A lasting fault is told once. hear must not use the store.
func OnTrouble(hear func(error)) {
	troubles.Lock()
	defer troubles.Unlock()
	troubles.hear = hear
}

// ended notes how an access went, and returns err.
func (a access) ended(err error) error {
	troubles.Lock()
	defer troubles.Unlock()
	if err == nil {
		delete(troubles.told, a)
	} else if troubles.told[a] != err.Error() {
		troubles.told[a] = err.Error()
		troubles.hear(err)
	}
	return err
}

func reading(path string) access { return access{path: path} }
func writing(path string) access { return access{path: path, writing: true} }
