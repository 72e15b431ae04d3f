"""Prefect's lists, asked for in a way that an older server takes too.

The client's own `read_*` send every field of a filter, and a server refuses those it does not know.
"""

from typing import Any, Literal

from prefect.client.orchestration import PrefectClient
from pydantic import BaseModel

PAGE = 200  # the most that Prefect's API gives at once


async def find(
    client: PrefectClient,
    path: Literal[
        "/deployments/filter", "/flow_runs/filter", "/task_runs/filter", "/variables/filter"
    ],
    **filters: BaseModel,
) -> list[dict[str, Any]]:
    """All that match, from every page."""
    body = {name: one.model_dump(mode="json", exclude_unset=True) for name, one in filters.items()}
    sort = "ID_DESC" if "_runs/" in path else "NAME_ASC"
    found: list[dict[str, Any]] = []
    while True:
        paging = {"sort": sort, "limit": PAGE, "offset": len(found)}
        page = (await client.request("POST", path, json=body | paging)).json()
        found += page
        if len(page) < PAGE:
            return found
