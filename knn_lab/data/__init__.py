"""Where points come from: generators, bundled data sets and the user's own tables."""
