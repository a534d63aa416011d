"""Errors, atomic writing, threads, geometry, and the types that all layers share."""
