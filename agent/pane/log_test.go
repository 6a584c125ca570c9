package pane

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestLogSaysWhatAFullDiskLost(t *testing.T) {
	var disk bytes.Buffer
	full := true
	log := NewLog(func(output []byte) (int, error) {
		if full {
			return 0, syscall.ENOSPC
		}
		return disk.Write(output)
	}, func() {})
	log.Add([]byte("lost"))
	log.Flush()
	if log.Err() == nil {
		t.Error("no error is reported")
	}
	full = false
	log.Add([]byte("kept"))
	log.Flush()
	if want := "\r\n[Conduit could not log 4 bytes here]\r\nkept"; disk.String() != want || log.Err() != nil {
		t.Errorf("the log has %q, and the error %v", disk.String(), log.Err())
	}
}

func TestLogNeverWaitsForASlowDisk(t *testing.T) {
	var disk bytes.Buffer
	writing, recovered := make(chan struct{}, 10), make(chan struct{})
	log := NewLog(func(output []byte) (int, error) {
		writing <- struct{}{}
		<-recovered
		return disk.Write(output)
	}, func() {})
	log.Add([]byte("a"))
	<-writing
	log.Add(make([]byte, maxUnlogged+1))
	log.Add([]byte("too much"))
	close(recovered)
	log.Flush()
	if got := strings.ReplaceAll(disk.String(), "\x00", ""); got != "a\r\n[Conduit could not log 8 bytes here]\r\n" {
		t.Errorf("the log has %q", got)
	}
}

func TestLogFileCannotBeRedirected(t *testing.T) {
	for name, redirect := range map[string]func(target, log string) error{
		"symbolic link": os.Symlink,
		"hard link":     os.Link,
		"pipe":          func(_, log string) error { return syscall.Mkfifo(log, 0o600) },
		"linked folder": func(target, log string) error {
			if err := os.Remove(filepath.Dir(log)); err != nil {
				return err
			}
			return os.Symlink(filepath.Dir(target), filepath.Dir(log))
		},
	} {
		t.Run(name, func(t *testing.T) {
			check := func(err error) {
				t.Helper()
				if err != nil {
					t.Fatal(err)
				}
			}
			target := filepath.Join(t.TempDir(), "file")
			check(os.WriteFile(target, nil, 0o600))
			file, err := CreateLogFile(filepath.Join(t.TempDir(), "file"))
			check(err)
			check(os.Remove(file.Path))
			check(redirect(target, file.Path))
			_, err = file.Append([]byte("output"))
			if written, _ := os.ReadFile(target); err == nil || len(written) > 0 {
				t.Errorf("the error is %v, and the other file has %q", err, written)
			}
		})
	}
}
