"""The web console. It holds no logic of its own: every page calls the shared operations."""
