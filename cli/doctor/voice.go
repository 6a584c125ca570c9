package doctor

import (
	"context"
	"errors"
	"fmt"

	"conduit/store"
	"conduit/store/config"
	"conduit/tui/voice/audio"
)

// voice opens no microphone and calls no model. A missing program is only a warning,
// since the person may speak from another machine.
func (e Environment) voice(context.Context) []Finding {
	paths, err := store.Locate()
	if err != nil {
		return unchecked(err)
	}
	written, err := config.NewLoader(paths).Load()
	if err != nil {
		return unchecked(err)
	}
	settings := written.Voice
	missing := Warn
	var findings []Finding
	switch err := settings.Check(); {
	case errors.Is(err, config.ErrNoVoice):
		missing = Note
		findings = found(Note, "not set up on this machine's server", `set path = "live" or "simple" under [voice] in `+e.ConfigFile)
	case err != nil:
		findings = found(Fail, err.Error(), "mend that in "+e.ConfigFile)
	default:
		text := fmt.Sprintf("the %s path, with %s", settings.Path, settings.Provider().Models[0])
		if settings.WakeWord != "" {
			text += fmt.Sprintf(" and the wake word %q", settings.WakeWord)
		}
		findings = found(OK, text+"; `conduit voice` tries it and its credentials", "")
	}

	const where = "on the machine that this check ran on, "
	programs, err := audio.Find(settings)
	if err == nil && settings.Path == config.VoiceSimple {
		err = programs.CheckSpeech()
	}
	if err != nil {
		return append(findings, found(missing, where+err.Error(), "with --host, only the machine that you sit at needs them: run `conduit doctor` there")...)
	}
	return append(findings, found(OK, fmt.Sprint(where, programs, "; no device was opened"), "")...)
}
