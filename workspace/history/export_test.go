package history

// Prune is what Run does, with another budget.
func (h *History) Prune(room int64) { h.prune(h.allProjects(), room) }
