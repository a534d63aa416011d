"""A MONAI Label studies folder: its photos, their saved labels, and the models trained on them.

Nothing here needs MONAI Label, so that `adapt` and `evaluate` read such a folder without it.
"""
