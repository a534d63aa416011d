"""A model folder and its settings, the runtimes, the locator, and one photo's way through them."""
