"""`lookout hold`."""

from ...agents.routing import Owner
from ..operations import holding
from .current import AgentName, current_workspace
from .terminal import say


def hold(name: AgentName, *, afresh: bool = False, group: bool = False) -> None:
    """Make this folder the holder of an agent's history, when the last holder's is lost.

    To move an agent with its history, use `backup --agent` and `restore` instead.

    Parameters
    ----------
    afresh
        Start a new history. Any data that is here is put aside.
    group
        NAME is a group, whose history is how far its roll-ups have come.
    """
    owner = Owner("group" if group else "agent", name)
    if aside := holding.hold(current_workspace(), owner, afresh=afresh):
        say(f"What was here is in {aside}")
    start = "starts a new history in this folder" if afresh else "goes on from this folder's data"
    say(f"At its next run here, `{owner}` {start}. Any other copy is refused from then on.")
