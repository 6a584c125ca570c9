package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"conduit/e2e/harness"
	"conduit/keeper/voice/voicetest"
)

// fakeAudio is a machine's stand-in audio programs, which read and write files. The
// recorder gives a faint hiss, and whatever the test says into it, no faster than a
// microphone would. The player and the speech program go on for as long as the
// test holds them.
type fakeAudio struct {
	s   *harness.Sandbox
	dir string
}

var fakeAudioPrograms = map[string]string{
	"parec": `echo $$ >recorder.pid
while [ -e slow ]; do sleep 0.02; done
while cat hiss; do
	if [ -e saying ]; then sleep 0.8; cat hiss saying && rm saying; fi
	sleep 0.128
done`,
	"pacat": "cat >>played\nwhile [ -e held ]; do sleep 0.02; done",
	"say":   "cat >>spoken\nwhile [ -e held ]; do sleep 0.02; done",
}

func newFakeAudio(s *harness.Sandbox) fakeAudio {
	s.NeedsLinux()
	d := fakeAudio{s, filepath.Join(s.Root, "desk")}
	for name, script := range fakeAudioPrograms {
		s.Write(d.path(name), "#!/bin/sh\ncd "+d.dir+"\necho 'ALSA lib: grumble' >&2\n"+script+"\n")
	}
	s.Write(d.path("hiss"), strings.Repeat("\x09\x00\x00\x00", 1024))
	s.Setenv("PATH", d.dir+":"+s.Getenv("PATH"))
	return d
}

func (d fakeAudio) path(name string) string { return filepath.Join(d.dir, name) }

func (d fakeAudio) set(name string)   { d.s.Write(d.path(name), "") }
func (d fakeAudio) unset(name string) { d.s.Check(os.Remove(d.path(name))) }

func (d fakeAudio) say(phrase voicetest.Phrase) {
	d.s.Write(d.path("next"), string(voicetest.Recording(phrase)))
	d.s.Check(os.Rename(d.path("next"), d.path("saying")))
}

func (d fakeAudio) waitSpoken(parts ...string) {
	d.s.Until("the speech program gets "+strings.Join(parts, ", "), func() bool { return harness.ContainsAll(d.s.Read(d.path("spoken")), parts...) })
}

func (d fakeAudio) waitClosed() {
	recorder := d.s.WaitPID(d.path("recorder.pid"))
	d.s.Until("the recorder has ended", func() bool { return !recorder.Alive() })
}

// withoutAudioPrograms takes the system's own off the sandbox's PATH.
func withoutAudioPrograms(s *harness.Sandbox, keep ...string) {
	all := s.Getenv("PATH")
	rest := filepath.Join(s.Root, "soundless")
	s.Check(os.Mkdir(rest, 0o700))
	for _, name := range append(keep, "conduit", "sh", "env", "git", "cat") {
		s.Check(os.Symlink(filepath.Join(all, name), filepath.Join(rest, name)))
	}
	s.Setenv("PATH", rest)
}

func onWhisper(t *testing.T, s *harness.Sandbox, settings string) *voicetest.Whisper {
	t.Helper()
	whisper := voicetest.NewWhisper(t)
	s.Write(s.Paths().ConfigFile(), whisper.Config()+settings)
	return whisper
}

func onSonic(t *testing.T, s *harness.Sandbox) *voicetest.Sonic {
	t.Helper()
	sonic := voicetest.NewSonic(t)
	for name, value := range sonic.Env() {
		s.Setenv(name, value)
	}
	s.Write(s.Paths().ConfigFile(), sonic.Config())
	return sonic
}

func wantHeard(t *testing.T, heard []voicetest.Phrase, want ...voicetest.Phrase) {
	t.Helper()
	if !slices.Equal(heard, want) {
		t.Errorf("the service heard %q, want %q", heard, want)
	}
}
