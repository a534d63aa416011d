"""The results folder: its records, masks, table and report."""
