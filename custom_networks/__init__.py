"""Everything that a bundle config names: networks, losses, transforms, engines and handlers."""
