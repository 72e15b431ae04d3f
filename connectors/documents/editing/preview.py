"""One change as a person sees it before approving: where, what goes and what comes."""


def hunk(where: str, before: str = "", after: str = "", *remarks: str) -> list[str]:
    """Every line is marked, so that no text can pass for a heading or for another change."""
    return [
        f"@@ {' '.join(where.split())} @@",
        *(f"-{line}" for line in before.splitlines()),
        *(f"+{line}" for line in after.splitlines()),
        *(f" {line}" for remark in remarks for line in remark.splitlines()),
    ]
