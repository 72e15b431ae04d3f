import re
from pathlib import Path

from lookout.core import limits

PAGE = Path(__file__).parents[2] / "docs" / "limits.md"
FIGURE = re.compile(r"(\d[\d,]*(?:\.\d+)?)(?: (million|[KMGT]B|minute|hour|day))?")
# A unit may be decimal or binary, and a constant may count in that unit or in bytes or seconds.
SCALES = {
    **{f"{prefix}B": (1, 1000**power, 1024**power) for power, prefix in enumerate("KMGT", 1)},
    "": (1,),
    "million": (10**6,),
    "minute": (1, 60),
    "hour": (3600,),
    "day": (1, 86_400),
}


def values_in(text):
    return {
        float(figure.replace(",", "")) * scale
        for figure, unit in FIGURE.findall(text)
        for scale in SCALES[unit]
    }


def test_every_limit_is_in_the_table_with_its_value():
    """A row is `| Area | What | Limit | Constants |`."""
    rows = [line.split("|") for line in PAGE.read_text().splitlines() if line.startswith("|")]
    stated = {name: row[3] for row in rows for name in re.findall(r"`([A-Z_]+)`", row[4])}
    defined = {name: value for name, value in vars(limits).items() if name.isupper()}
    del defined["MEGABYTE"]
    assert sorted(defined.keys() ^ stated.keys()) == [], "name each in the last column of its row"
    wrong = {
        name: (value, stated[name])
        for name, value in defined.items()
        if not set(value if isinstance(value, tuple) else [value]) <= values_in(stated[name])
    }
    assert wrong == {}
