"""Page readers: from a folder, a saved file or a wiki to a `Page`. They know no model."""
