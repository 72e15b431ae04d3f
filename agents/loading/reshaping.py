"""Makes a YAML text say something else, by the smallest splices that do it."""

from difflib import SequenceMatcher
from typing import Any, cast

from .fitting import fold_key
from .spelling import in_flow
from .splicing import is_null, with_item, with_pair, with_replaced, without_item
from .syntax import parse

Steps = tuple[int, ...]  # positions, from the top of the file


class Reshaping:
    def __init__(self, text: str, *, may_spread_text: bool) -> None:
        self.text, self._spreads = text, may_spread_text

    def change(self, old: Any, new: Any, steps: Steps = ()) -> None:
        """`old` is what the text says at `steps`."""
        if _gist(old) == _gist(new):
            return
        node = self._node(steps)
        kind = None if is_null(node) else node.id
        if not steps or (kind == "mapping" and type(old) is type(new) is dict):
            self._change_mapping(old, new, steps)
        elif kind == "sequence" and type(new) is list and (new or node.flow_style):
            self._change_list(old, cast(list[Any], new), steps)
        else:
            parent = self._node(steps[:-1])
            self.text = with_replaced(self.text, parent, steps[-1], new, self._spreads)

    def _change_mapping(self, old: dict[str, Any], new: dict[str, Any], steps: Steps) -> None:
        for key, value in new.items():
            if key in old and _gist(old[key]) == _gist(value):
                continue
            if (position := _position(node := self._node(steps), key)) is None:
                self.text = with_pair(self.text, node, key, value, self._spreads)
            else:
                self.change(old.get(key), value, (*steps, position))
        for key in [key for key in old if key not in new]:
            if (position := _position(node := self._node(steps), key)) is not None:
                self.text = without_item(self.text, node, position)

    def _change_list(self, old: list[Any], new: list[Any], steps: Steps) -> None:
        """From the end, so that positions hold; and adding first, so that the list stays one."""
        nodes = self._node(steps).value
        places = [*(at for at, node in enumerate(nodes) if not is_null(node)), len(nodes)]
        matcher = SequenceMatcher(None, [*map(_gist, old)], [*map(_gist, new)], autojunk=False)
        for _, start, end, new_start, new_end in reversed(matcher.get_opcodes()):
            paired = min(end - start, new_end - new_start)
            for value in reversed(new[new_start + paired : new_end]):
                self.text = with_item(self.text, self._node(steps), places[end], in_flow(value))
            for at in reversed(range(start + paired, end)):
                self.text = without_item(self.text, self._node(steps), places[at])
            for step in range(paired):
                self.change(
                    old[start + step], new[new_start + step], (*steps, places[start + step])
                )

    def _node(self, steps: Steps) -> Any:
        node = parse(self.text).root
        for step in steps:
            node = node.value[step][1] if node.id == "mapping" else node.value[step]
        return node


def _position(mapping: Any, key: str) -> int | None:
    names: list[str] = [] if is_null(mapping) else [name.value for name, _ in mapping.value]
    for spelled in (names, [fold_key(name) for name in names]):
        if key in spelled:
            return spelled.index(key)
    return None


def _gist(value: Any) -> object:
    """Equal for values that would load alike: a file's scalars are all text."""
    if isinstance(value, dict):
        return frozenset((key, _gist(one)) for key, one in cast(dict[str, Any], value).items())
    if isinstance(value, list):
        return tuple(map(_gist, cast(list[Any], value)))
    return value if value is None or isinstance(value, str) else in_flow(value)
