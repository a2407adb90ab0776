package disk

import (
	"crypto/rand"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
)

// Scratch makes a task's temporary files, in a private folder under each local directory.
// It is safe for concurrent use.
type Scratch struct {
	FS   FS
	Dirs []string

	mu      sync.Mutex
	folders map[string]string // by directory, made on first use
	created int
}

// NewScratch returns a Scratch on the real file system.
func NewScratch(dirs ...string) *Scratch { return &Scratch{FS: OS{}, Dirs: dirs} }

// Create makes a new file whose name starts with name. It takes the directories in turn, and
// passes over one that fails, as LocalDirAllocator does.
func (s *Scratch) Create(name string) (File, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	err := errors.New("no local directory is configured")
	for range s.Dirs {
		s.created++
		var file File
		if file, err = s.createIn(s.Dirs[(s.created-1)%len(s.Dirs)], fmt.Sprintf("%s-%d", name, s.created)); err == nil {
			return file, nil
		}
	}
	return nil, fmt.Errorf("creating a temporary file: %w", err)
}

func (s *Scratch) createIn(dir, name string) (File, error) {
	if s.folders[dir] == "" {
		folder := filepath.Join(dir, "gochild-"+rand.Text())
		if err := s.FS.MkdirAll(folder, 0o700); err != nil {
			return nil, err
		}
		if s.folders == nil {
			s.folders = map[string]string{}
		}
		s.folders[dir] = folder
	}
	return s.FS.Create(filepath.Join(s.folders[dir], name), 0o600)
}

// RemoveAll removes every file that Create made.
func (s *Scratch) RemoveAll() (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, folder := range s.folders {
		err = errors.Join(err, s.FS.RemoveAll(folder))
	}
	s.folders = nil
	return err
}
