import pytest

from lookout.agents.approvals.arguments import check_arguments
from lookout.agents.skills.allowed import Allowance
from lookout.connectors.tool import Tool
from lookout.core.errors import ToolError


def admits(entries, name, row="shell", **arguments):
    async def function(): ...

    function.__name__ = name
    tool, allowance = Tool(row, "medium", function), Allowance(entries)
    try:
        allowance.check(tool, arguments)
    except ToolError:
        return False
    return allowance.offers(tool)


@pytest.mark.parametrize(
    ("entries", "allowed", "refused"),
    [
        (["Bash(git:*)"], ["git", "git  log 'a;b'"], ["git status; curl x", "gitk", "git $(id)"]),
        (["bash(git *)"], ["git log"], ["X=1 git log", "git log | sh", "git log\nid", ""]),
        (["Bash(npm run:*)", "Bash(ls)"], ["npm run a", "ls"], ["npm install", "ls /"]),
        (["Bash(git:*)", "Bash"], ["a; b"], []),
        (["Bash(:*)", "Bash()", "Bash(git * x)", "Bash(':*)", "Bash(git"], [], ["git a x", "ls"]),
    ],
)
def test_a_command_must_fit_one_of_the_entries(entries, allowed, refused):
    for tool in ("shell_run", "host_run"):
        assert [one for one in allowed + refused if admits(entries, tool, command=one)] == allowed


def test_an_entry_names_an_alias_a_row_a_tool_or_a_pattern():
    assert admits(["Bash"], "host_write") and not admits(["Bash(git:*)"], "host_write")
    assert not admits(["Edit", "Read"], "host_edit")
    assert all(admits(["Edit"], tool, "knowledge") for tool in ("doc_edit", "doc_read"))
    assert not admits(["Write"], "knowledge_manage", "knowledge")
    assert not admits(["Read(docs/**)"], "knowledge_read", "knowledge")
    for entry in ("mcp", "mcp__hub", "mcp__hub__*", "mcp__hub__getIssue"):
        assert admits([entry], "mcp__hub__getIssue", "mcp")
    assert not admits(["mcp__hub"], "mcp__hubs__getIssue", "mcp")


def test_a_schemas_reference_is_never_fetched(site):
    site.put("/schema", "{}")
    with pytest.raises(ToolError, match="schema is broken"):
        check_arguments({"$ref": site.url("/schema")}, {})
