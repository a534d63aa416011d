"""The MONAI Label app. Its modules need the `label` extra, apart from `launch`."""
