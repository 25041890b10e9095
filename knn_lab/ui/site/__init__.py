"""The lab as a static site: `build` writes the folder, and `host` and `panel` run in each visitor's browser."""
