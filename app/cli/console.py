"""`lookout console`."""

from ...core.errors import ServiceError
from ...flows.server.home import Home
from ..console.links import sign_in_link
from ..service.client import service_info
from .current import current_workspace
from .terminal import Json, print_json, say


def console(*, json: Json = False) -> None:
    """Print a link that signs in to the console. It lapses after an hour."""
    workspace = current_workspace()
    if not (info := service_info(workspace)):
        raise ServiceError("Lookout is not up for this workspace; start it with `lookout up`")
    link = sign_in_link(info.console_url, Home.inside(workspace.data_dir).password())
    return print_json({"link": link}) if json else say(link)
