"""One visitor's lab, with no framework: gestures in, frames out."""
