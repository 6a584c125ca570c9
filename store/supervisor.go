package store

// Supervisor is the [supervisor] section.
type Supervisor struct{}

func defaultSupervisor() Supervisor { return Supervisor{} }
