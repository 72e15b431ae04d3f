"""Reads a text file that a person saved, in whichever encoding their editor chose."""


def decode_saved(content: bytes) -> str:
    from bs4.dammit import UnicodeDammit  # it loads the HTML parsers, which few processes need

    return UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
