"""The results folder: its records, and the masks, table and report that are views of them."""
