package store

// Notify is the [notify] section.
type Notify struct{}

func defaultNotify() Notify { return Notify{} }
