"""A real ServUO shard joined to a real sidecar, and a game client that can log in."""
