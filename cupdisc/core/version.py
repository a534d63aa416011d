"""The release."""

VERSION = "0.7.0"
