"""Times the comparison of two versions of made-up documents: python benchmarks/documents.py"""

import random
import string
import sys
import textwrap
import time
from pathlib import Path

from lookout.connectors.comparison.judging import compare_blocks
from lookout.connectors.documents.reading import read_document

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.documents import excel, pdf, slides, word

LINES_ON_A_PAGE = 48


def sentences(count, price):
    """Those in the middle differ with the price."""
    chance = random.Random(1)
    words = ["".join(chance.choices(string.ascii_lowercase, k=3 + n % 7)) for n in range(5000)]
    made = [" ".join(chance.choices(words, k=14)).capitalize() + "." for _ in range(count)]
    made[count // 2] = f"A seat costs ${price} a month."
    return made


def as_pdf(pages, price):
    """The lines' width differs with the price too, so that all text flows anew."""
    lines = textwrap.wrap(" ".join(sentences(pages * 44, price)), 90 + price // 10)
    cut = (lines[at : at + LINES_ON_A_PAGE] for at in range(0, len(lines), LINES_ON_A_PAGE))
    return pdf(*cut, header="Terms of service", footer="Page {page}")


def as_word(count, price):
    return word(*sentences(count, price))


def as_excel(count, price):
    rows = ([f"Part {n}", n % 90, n * 0.25, price if n == 7 else 5] for n in range(count))
    return excel(Parts=[["Name", "Stock", "Weight", "Price"], *rows])


def as_slides(count, price):
    return slides(*((f"Topic {n}", text) for n, text in enumerate(sentences(count, price))))


if __name__ == "__main__":
    for kind, make, unit, sizes in [
        ("pdf", as_pdf, "pages", (3, 30, 300, 900)),
        ("word", as_word, "paragraphs", (300, 3000)),
        ("excel", as_excel, "rows", (2000, 20_000)),
        ("slides", as_slides, "slides", (30, 300)),
    ]:
        read_document(make(2, 20), kind)  # loads the libraries
        for size in sizes:
            versions = make(size, 20), make(size, 30)
            started = time.process_time()
            found = compare_blocks(*(read_document(one, kind).blocks for one in versions))
            seconds = time.process_time() - started
            print(
                f"{kind}, {size:,} {unit}: {seconds:.2f} s of CPU, {len(found.changes)} of 1 change"
            )
