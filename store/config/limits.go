package config

// Limits is the [limits] section: what an agent does when its usage limit resets.
type Limits struct {
	// AutoContinue has it go on, unless the person has chosen otherwise for that agent.
	AutoContinue bool `toml:"auto_continue"`
	// Times is how often it may go on with no prompt from the person in between.
	Times uint8 `toml:"times"`
}

func defaultLimits() Limits { return Limits{Times: 3} }
