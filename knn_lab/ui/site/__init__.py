"""The lab as a static site: `build` writes the folder, and `host` runs in each visitor's browser."""
