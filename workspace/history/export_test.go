package history

// Prune is what Run does, with another budget.
func (h *History) Prune(room int64) { h.prune(h.allProjects(), room) }

// Stall keeps the recorder busy, as a long scan does, until resume is called.
func (r *Recorder) Stall() (resume func()) {
	resumed := make(chan struct{})
	r.do(func() { <-resumed })
	return func() { close(resumed) }
}
