import re
from collections import Counter
from pathlib import Path

from lookout.core import limits


def test_no_limit_is_overridden_by_another_of_its_name():
    names = Counter(re.findall(r"^(\w+) =", Path(limits.__file__).read_text(), re.MULTILINE))
    assert names
    assert [name for name, count in names.items() if count > 1] == []
