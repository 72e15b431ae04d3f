"""PDF, Word, Excel and PowerPoint files."""
