"""What follows from a scene: its sample, model, verdict, curves and rasters, remembered and worked out in slices."""
