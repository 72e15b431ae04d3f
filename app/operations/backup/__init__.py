"""`backup` and `restore`: a workspace, or one agent of it, as one ZIP file."""
