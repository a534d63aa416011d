"""Functions of arrays: post-processing, measurements, the eye's side, quality and checks."""
