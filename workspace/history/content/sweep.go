package content

import (
	"maps"
	"math"
	"os"
	"slices"
)

// Live is the content that a Sweep is to keep.
type Live struct {
	store   *Store
	objects map[ID]bool
	// Bytes is what it takes on the disk.
	Bytes int64
}

// NewLive returns an empty set.
func (s *Store) NewLive() *Live { return &Live{store: s, objects: map[ID]bool{}} }

// Add keeps some content, if the store has it.
func (l *Live) Add(id ID) { l.AddIfRoom(id, math.MaxInt64) }

// AddIfRoom is Add, unless that would take the set over some bytes.
func (l *Live) AddIfRoom(id ID, room int64) {
	if l.objects[id] {
		return
	}
	chunks, _ := l.store.chunksOf(id)
	l.store.mu.Lock()
	defer l.store.mu.Unlock()
	added, bytes := map[ID]bool{}, l.Bytes
	for _, object := range append(chunks, id) {
		if !l.objects[object] && !added[object] {
			added[object] = true
			bytes += int64(l.store.index[object].size)
		}
	}
	if bytes <= room {
		maps.Copy(l.objects, added)
		l.Bytes = bytes
	}
}

// Sweep deletes all other content. Nothing may have been stored since the set was begun.
func (l *Live) Sweep() error {
	s := l.store
	s.mu.Lock()
	defer s.mu.Unlock()
	kept, keptBytes := map[uint32][]ID{}, map[uint32]int64{}
	for id, at := range s.index {
		if l.objects[id] {
			kept[at.segment] = append(kept[at.segment], id)
			keptBytes[at.segment] += int64(at.size) + int64(headerSize)
		} else {
			delete(s.index, id)
		}
	}
	// The emptiest go first, since a full disk has no room for copies.
	numbers := slices.SortedFunc(maps.Keys(s.sizes), func(a, b uint32) int { return int(keptBytes[a] - keptBytes[b]) })
	numbers = slices.DeleteFunc(numbers, func(number uint32) bool { return keptBytes[number] == s.sizes[number] })
	if slices.Contains(numbers, s.newest) {
		if err := s.beginSegment(); err != nil {
			return err
		}
	}
	for _, number := range numbers {
		if err := s.replace(number, kept[number]); err != nil {
			return err
		}
	}
	return nil
}

// replace copies some of a segment's objects to the newest, and then deletes it.
func (s *Store) replace(number uint32, objects []ID) error {
	for _, id := range objects {
		kind, data, err := s.read(id)
		if _, stillKnown := s.index[id]; !stillKnown {
			continue // it is damaged
		}
		if err == nil {
			err = s.append(kind, id, data)
		}
		if err != nil {
			return err
		}
	}
	if err := s.close(); err != nil {
		return err
	}
	delete(s.sizes, number)
	return os.RemoveAll(segmentPath(s.dir, number))
}
