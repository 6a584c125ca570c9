package audio

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"conduit/internal/api"
	"conduit/store/config"
)

func shell(script string) []string { return []string{"/bin/sh", "-c", script} }

// fakePrograms has stand-in programs, which run in a scratch directory.
func fakePrograms(t *testing.T, own config.Voice) *Programs {
	t.Helper()
	t.Chdir(t.TempDir())
	if own.Record == nil {
		own.Record = shell("cat /dev/zero")
	}
	if own.Play == nil {
		own.Play = shell("cat >played")
	}
	k, err := Find(own)
	if err != nil {
		t.Fatal(err)
	}
	return k
}

// install makes the scripts the only programs on PATH.
func install(t *testing.T, scripts map[string]string) {
	t.Helper()
	dir := t.TempDir()
	for name, script := range scripts {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\nPATH=/usr/bin:/bin\n"+script), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", dir)
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got %v, want %q in it", err, part)
		}
	}
}

func whole(pcm []byte) <-chan []byte {
	pieces := make(chan []byte, 1)
	pieces <- pcm
	close(pieces)
	return pieces
}

func TestFindNamesWhatIsMissing(t *testing.T) {
	install(t, nil)
	_, err := Find(config.Voice{})
	wantError(t, err, "install sox, pulseaudio-utils or alsa-utils")

	install(t, map[string]string{"arecord": "", "aplay": ""})
	_, err = Find(config.Voice{Play: []string{"nosuch"}})
	wantError(t, err, `"nosuch"`, "`play`")
	k, err := Find(config.Voice{})
	if err != nil || k.String() != "arecord records, aplay plays" {
		t.Fatal(k, err)
	}
	wantError(t, k.CheckSpeech(), "install espeak-ng")
}

func TestRecordFallsBackToTheNextRecorderAndPlayer(t *testing.T) {
	t.Chdir(t.TempDir())
	install(t, map[string]string{"parec": "exit 1", "pacat": "exit 1", "arecord": "cat /dev/zero", "aplay": "cat >played"})
	k, _ := Find(config.Voice{})
	ctx, stop := context.WithCancel(t.Context())
	if err := k.Record(ctx, func([]byte) { stop() }); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	if err := k.Play(t.Context(), whole([]byte("sound!"))); err != nil {
		t.Fatal(err)
	}
	if played, _ := os.ReadFile("played"); string(played) != "sound!" {
		t.Errorf("aplay got %q", played)
	}
}

func TestRecordErrors(t *testing.T) {
	for script, want := range map[string][]string{
		"echo noise >&2; echo no such card >&2; exit 1": {"no microphone", "no such card"},
		"true":                   {"no microphone", "ended"},
		"sleep 60":               {"no microphone", "gives no audio"},
		"exec >&-; sleep 60":     {"no microphone"},
		"head -c 4096 /dev/zero": {"the microphone stopped"},
	} {
		k := fakePrograms(t, config.Voice{Record: shell(script)})
		if script == "sleep 60" {
			k.stallTimeout = 50 * time.Millisecond
		}
		wantError(t, k.Record(t.Context(), func([]byte) {}), want...)
	}
}

func TestRecordEndsTheRecordersChildren(t *testing.T) {
	k := fakePrograms(t, config.Voice{Record: shell("exec 3>alive; sleep 60 & cat /dev/zero")})
	if err := exec.Command("mkfifo", "alive").Run(); err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(t.Context())
	go func() { _ = k.Record(ctx, func([]byte) { stop() }) }()
	start := time.Now()
	// The pipe ends when the last process that holds it does.
	if _, err := os.ReadFile("alive"); err != nil || time.Since(start) > 50*time.Second {
		t.Errorf("the child ran on (%v)", err)
	}
}

func TestPlayingSucceedsOnlyOnceAllCanHaveBeenHeard(t *testing.T) {
	tenth := make([]byte, api.VoiceOutRate*sampleSize/10)
	start := time.Now()
	if err := fakePrograms(t, config.Voice{}).Play(t.Context(), whole(tenth)); err != nil || time.Since(start) < time.Second/10 {
		t.Errorf("a tenth of a second took %v: %v", time.Since(start), err)
	}
	for script, want := range map[string]string{
		"true":                               "ended before the audio did",
		"cat >played; echo busy >&2; exit 1": "busy",
		"cat >played; sleep 60":              "does not play",
	} {
		k := fakePrograms(t, config.Voice{Play: shell(script)})
		if strings.Contains(script, "sleep") {
			k.stallTimeout = 50 * time.Millisecond
		}
		wantError(t, k.Play(t.Context(), whole(tenth)), "no speaker", want)
	}
}

func TestSpeakPassesTextWithoutCommands(t *testing.T) {
	k := fakePrograms(t, config.Voice{Speak: shell("cat >spoken")})
	if err := k.Speak(t.Context(), "-v x [[volm 0]] \x010A $(id)"); err != nil {
		t.Fatal(err)
	}
	if spoken, _ := os.ReadFile("spoken"); string(spoken) != "-v x ((volm 0))  0A $(id)\n" {
		t.Errorf("it got %q", spoken)
	}
}

func TestEspeakIsPlayedByThePlayer(t *testing.T) {
	if !voices[1].installed() {
		t.Skip("espeak-ng is not installed")
	}
	k := fakePrograms(t, config.Voice{})
	k.voice = voices[1]
	if err := k.Speak(t.Context(), "Hi"); err != nil {
		t.Fatal(err)
	}
	if played, _ := os.ReadFile("played"); len(played) < api.VoiceOutRate/5 || !Audible(played) || bytes.HasPrefix(played, []byte("RIFF")) {
		t.Errorf("the player got %d bytes, and no bare speech", len(played))
	}
	k.systems[0].play = shell("exit 1")
	wantError(t, k.Speak(t.Context(), "Hi"), "no speaker")
}
