"""Running the bundles' configs: adapting, exporting and upgrading models."""
