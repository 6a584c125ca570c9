package wire

// SupervisorStatus says whether the Supervisor is on.
type SupervisorStatus struct{}
