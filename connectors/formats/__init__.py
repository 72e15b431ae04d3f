"""Reads feeds, JSON and CSV, and decides which format a body is in."""
