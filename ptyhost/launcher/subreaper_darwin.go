package launcher

// BecomeSubreaper does nothing: macOS has none.
func BecomeSubreaper() error { return nil }
