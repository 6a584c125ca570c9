package store

// Voice is the [voice] section.
type Voice struct{}

func defaultVoice() Voice { return Voice{} }
