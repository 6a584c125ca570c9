package config

import "time"

// Supervisor is the [supervisor] section.
type Supervisor struct {
	Enabled bool `toml:"enabled"`
	// Quiet is the pause in an agent's text after which a batch is read.
	Quiet Duration `toml:"quiet"`
	// MinInterval is the least time between two readings of one agent.
	MinInterval Duration `toml:"min_interval"`
	// Silence is how long an agent may work without new output, and Overlong how long it
	// may work on one prompt. Zero means no limit.
	Silence  Duration `toml:"silence"`
	Overlong Duration `toml:"overlong"`
}

func defaultSupervisor() Supervisor {
	return Supervisor{
		Quiet: Duration{10 * time.Second}, MinInterval: Duration{20 * time.Second},
		Silence: Duration{5 * time.Minute}, Overlong: Duration{time.Hour},
	}
}
