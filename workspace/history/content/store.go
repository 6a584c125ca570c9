package content

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"

	"conduit/store"
)

// Store is one folder of segments. It is safe for concurrent use.
type Store struct {
	dir string

	mu    sync.Mutex
	index map[ID]location
	// sizes has each segment's length in bytes.
	sizes map[uint32]int64
	// newest is the segment that is appended to. Its file is opened at the first write.
	newest uint32
	file   *os.File
	buffer []byte
}

// Open reads the list of objects in dir, which need not exist yet.
func Open(dir string) (*Store, error) {
	s := &Store{dir: dir, index: map[ID]location{}, sizes: map[uint32]int64{}}
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var numbers []uint32
	for _, entry := range entries {
		var number uint32
		if _, err := fmt.Sscanf(entry.Name(), "%d.seg", &number); err == nil {
			numbers = append(numbers, number)
			s.newest = max(s.newest, number)
		}
	}
	for _, number := range numbers {
		if err := s.load(number); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func (s *Store) load(number uint32) error {
	file, err := os.Open(segmentPath(s.dir, number))
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	s.sizes[number] = 0
	for id, at := range objectsIn(file, number, info.Size()) {
		s.sizes[number] = at.end()
		if number == s.newest {
			if _, err := readObject(file, id, at); err != nil {
				continue
			}
		}
		s.index[id] = at
	}
	return nil
}

// put stores an object, unless the store has it.
func (s *Store) put(kind byte, data []byte) (ID, error) {
	id := hashOf(kind, data)
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, has := s.index[id]; has {
		return id, nil
	}
	return id, s.append(kind, id, data)
}

func (s *Store) append(kind byte, id ID, data []byte) error {
	if s.sizes[s.newest] >= segmentSize {
		if err := s.beginSegment(); err != nil {
			return err
		}
	}
	if err := s.openNewest(); err != nil {
		return err
	}
	end := s.sizes[s.newest]
	s.buffer = encodeObject(s.buffer, kind, id, data)
	if _, err := s.file.WriteAt(s.buffer, end); err != nil {
		_ = s.file.Truncate(end) // or else the next write goes over it
		return err
	}
	at := location{segment: s.newest, offset: uint32(end) + uint32(headerSize), size: uint32(len(data)), kind: kind}
	s.index[id] = at
	s.sizes[s.newest] = at.end()
	return nil
}

func (s *Store) openNewest() error {
	if s.file != nil {
		return nil
	}
	if err := os.MkdirAll(s.dir, store.DirMode); err != nil {
		return err
	}
	file, err := os.OpenFile(segmentPath(s.dir, s.newest), os.O_WRONLY|os.O_CREATE, store.FileMode)
	if err != nil {
		return err
	}
	s.file = file
	return file.Truncate(s.sizes[s.newest])
}

func (s *Store) beginSegment() error {
	if err := s.close(); err != nil {
		return err
	}
	s.newest++
	return nil
}

func (s *Store) close() error {
	if s.file == nil {
		return nil
	}
	file := s.file
	s.file = nil
	s.buffer = nil
	return cmp.Or(file.Sync(), file.Close())
}

// Sync returns once all that is stored would survive a loss of power. It also gives
// back the open file, until the next write.
func (s *Store) Sync() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.close()
}

// get returns an object. One that is damaged is forgotten, so that it can be stored again.
func (s *Store) get(id ID) (kind byte, data []byte, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.read(id)
}

func (s *Store) read(id ID) (kind byte, data []byte, err error) {
	at, has := s.index[id]
	if !has {
		return 0, nil, ErrMissing
	}
	file, err := os.Open(segmentPath(s.dir, at.segment))
	if errors.Is(err, fs.ErrNotExist) {
		delete(s.index, id)
		return 0, nil, ErrMissing
	} else if err != nil {
		return 0, nil, err
	}
	defer file.Close()
	data, err = readObject(file, id, at)
	if err != nil {
		delete(s.index, id)
	}
	return at.kind, data, err
}

// Size is what the store takes on the disk, in bytes.
func (s *Store) Size() (bytes int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, size := range s.sizes {
		bytes += size
	}
	return bytes
}

// Intact reports whether the newest segment is still on the disk. It is not if the
// person has deleted the folder, and the store must then be opened afresh.
func (s *Store) Intact() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	info, err := os.Stat(segmentPath(s.dir, s.newest))
	return s.sizes[s.newest] == 0 || err == nil && info.Size() >= s.sizes[s.newest]
}
