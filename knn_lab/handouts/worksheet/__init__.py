"""An exam question with its key, from a small scene or in a variant for each student."""
