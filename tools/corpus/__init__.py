"""The pooled training data of the default weights: everything on 13 joints, in 3D with y up, at 30 fps."""
