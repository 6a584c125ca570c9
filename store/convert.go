package store

// Convert turns a list of stored records into the API's types, or back. The two are
// kept apart so that a change to the API cannot change a file's format.
func Convert[From, To any](items []From, convert func(From) To) []To {
	if items == nil {
		return nil
	}
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
