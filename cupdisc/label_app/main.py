"""What `monailabel start_server --app` loads. A copy of this file makes any folder the app."""

from cupdisc.label_app.application import CupdiscApp

__all__ = ["CupdiscApp"]
