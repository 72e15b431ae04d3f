"""Changes Word, Excel, PDF and PowerPoint files, and leaves all else in them as it is."""
