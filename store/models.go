package store

// Models is the settings of the model providers.
type Models struct{}

func defaultModels() Models { return Models{} }
