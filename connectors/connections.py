"""How a workspace reaches each provider. A connection grants an agent nothing; only a row does."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from ..core.definition import Definition
from .embedding_connection import Embeddings, default_embeddings
from .mail_connection import MailConnection
from .mcp.servers import McpServer, McpServers
from .web.addresses import complete_url

ServiceUrl = Annotated[str, AfterValidator(complete_url)]


class SlackConnection(Definition):
    base_url: ServiceUrl = "https://slack.com/api/"


class NotionConnection(Definition):
    base_url: ServiceUrl = "https://api.notion.com"


class SearchConnection(Definition):
    provider: Literal["ddgs", "searxng", "brave", "tavily"]
    base_url: ServiceUrl | None = None

    @model_validator(mode="before")
    @classmethod
    def _may_be_bare(cls, written: object) -> object:
        return {"provider": written.strip().lower()} if isinstance(written, str) else written

    @model_validator(mode="after")
    def _has_the_address_it_needs(self) -> Self:
        if self.provider == "searxng" and not self.base_url:
            raise ValueError("SearXNG needs its address: `{provider: searxng, base_url: URL}`")
        if self.provider == "ddgs" and self.base_url:
            raise ValueError("ddgs has no address; remove `base_url`, or name another provider")
        return self


class BrowserConnection(Definition):
    path: str | None = None  # None: the Chromium on PATH
    sandbox: bool = True

    @model_validator(mode="before")
    @classmethod
    def _may_be_a_path(cls, written: object) -> object:
        return {"path": written} if isinstance(written, str) else written


class Connections(Definition):
    browser: BrowserConnection = Field(default_factory=BrowserConnection)
    search: SearchConnection | None = None  # None: ddgs
    slack: SlackConnection = Field(default_factory=SlackConnection)
    notion: NotionConnection = Field(default_factory=NotionConnection)
    mcp: McpServers = Field(default_factory=dict[str, McpServer])
    email: MailConnection | None = None
    embeddings: Embeddings = Field(default_factory=default_embeddings)
