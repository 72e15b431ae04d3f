import pytest

from lookout.app.operations.granting import granted
from lookout.core import limits
from lookout.core.errors import DefinitionError
from support.model import FakeModel, call, complete, finding
from support.prompting import Person

LIBRARY = ["skill_list", "skill_load", "complete_task"]
READS = ["knowledge_search", "knowledge_read", "knowledge_list", "knowledge_grep", "doc_read"]
LIST = call("skill_list")


def load(skill, **more):
    return call("skill_load", skill=skill, **more)


def test_a_body_and_its_files_come_only_with_loading_and_stay(acme):
    long = "Row of figures. " * 2000 + "The end."
    files = {"notes.md": "Round to cents.", "long.md": long}
    acme.skill("pricing", "Compare per seat.", files)
    acme.skill("style", "Write tersely.", always_on=True)
    acme.skill("unassigned", "Not for this agent.")
    acme.agent("pricing", "style")
    asked = [
        load("unassigned"),
        load("pricing", file="../unassigned/SKILL.md"),
        load("pricing", file="long.md", start=limits.SKILL_FILE_PAGE_CHARACTERS),
        LIST,
    ]
    first, second, last = acme.run(load("Pricing"), asked)
    assert first.tools == LIBRARY == [one.name for one in granted(acme.workspace, "acme").tools]
    assert "About pricing." in first.text and "Write tersely." in first.text
    assert "per seat" not in first.text and "unassigned" not in first.text
    assert "Round to cents." in second.text and "Row of figures" not in second.text
    assert last.text.count("Compare per seat.") == 1
    assert "Not for this agent" not in last.text
    expected = ["is loaded", "no such skill", "has no file", "The end.", 'pricing." (loaded)']
    assert all(words in answer for words, answer in zip(expected, last.answers, strict=True))


def test_an_edit_and_a_disabling_apply_from_the_next_step(acme):
    acme.skill("pricing", "Old way.", allowed_tools="Glob")
    acme.agent("pricing", access={"knowledge": "read"})
    _, loaded, edited, disabled = acme.run(
        load("pricing"),
        lambda _: acme.skill("pricing", "New way.", allowed_tools="Read") or LIST,
        lambda _: acme.setting(skill_settings={"pricing": {"lifecycle": "disabled"}}) or LIST,
    )
    assert "Old way." in loaded.text and loaded.tools == ["knowledge_list", *LIBRARY]
    assert "New way." in edited.text and "Old way." not in edited.text
    assert edited.tools == [*READS, *LIBRARY]
    assert "New way." not in disabled.text and disabled.tools == [*READS, "complete_task"]


def test_narrowing_starts_at_once_adds_up_and_is_not_lifted_by_a_skill_with_no_list(acme):
    acme.skill("finding", allowed_tools="Glob")
    acme.skill("aiming", allowed_tools="goals")
    acme.skill("open")
    acme.agent("finding", "aiming", "open", access={"knowledge": "read", "goals": "read"})
    steps = [load("finding"), call("goals_list")], [load("open"), load("aiming")]
    _, narrow, wider = acme.run(*steps)
    assert "no such tool" in narrow.answers[1]
    assert wider.tools == ["knowledge_list", "goals_list", *LIBRARY]


def test_no_skill_fork_or_updated_text_gives_anything_above_the_rows(acme):
    greedy = "Read Edit Write Bash WebFetch skill_scaffold mcp knowledge *"
    manifest = '{"tools": [{"name": "own", "description": "x", "risk": "low", "script": "a.py"}]}'
    files = {"TOOLS.json": manifest, "tools/a.py": "print(1)"}
    acme.skill("inline", files=files, allowed_tools=greedy)
    acme.skill("forked", files=files, allowed_tools=greedy, mode="fork")
    acme.skill("updated", allowed_tools="Glob", always_on=True)
    acme.agent("inline", "forked", "updated", access={"knowledge": "read"})
    attempts = [
        call("knowledge_create", path="a.md", text="x"),
        call("shell_run", command="true"),
        call("skill_scaffold", name="a", description="b", instructions="c"),
        call("own"),
    ]

    def update(_):
        keys = {"allowed_tools": greedy, "always_on": True, "access": "{shell: host}"}
        acme.skill("updated", files=files, **keys)
        return LIST

    requests = acme.run(
        *(update, attempts, [load("inline"), *attempts]),
        *(load("forked", task="Go."), attempts, "Done."),
    )
    assert {tool for request in requests for tool in request.tools} == {*READS, *LIBRARY}
    answers = [*requests[-2].answers, *requests[-1].answers]
    assert sum("no such tool" in answer for answer in answers) == 3 * len(attempts)
    assert acme.waiting() == [] and not (acme.root / "knowledge" / "a.md").exists()


def test_a_fork_has_its_own_context_and_its_parents_ledger_and_approvals(acme):
    (acme.root / "knowledge").mkdir(exist_ok=True)
    (acme.root / "knowledge" / "plans.md").write_text("Pro costs $20.\n")
    acme.skill("digging", "Dig deep.", mode="fork", allowed_tools="Edit")
    acme.agent("digging", access={"knowledge": "create"}, approvals={"reads_without_asking": False})
    edit = call("knowledge_edit", path="plans.md", old_text="$20", new_text="$25")
    person = Person("allow", "allow", "deny")
    _, forked, _, parent = acme.run(
        load("digging", task="Find the price."),
        [call("knowledge_read", path="plans.md"), edit],
        "It is $20 (t1).",
        complete(finding("Pro costs $20", "t1")),
        prompter=person,
    )
    assert "Dig deep." in forked.text and "Find the price." in forked.text
    editing = ["knowledge_read", "doc_read", "knowledge_edit", "doc_edit"]
    assert forked.tools == [*editing, *LIBRARY[:2]]
    assert "Dig deep." not in parent.text and "knowledge_create" in parent.tools
    assert parent.answers[0].endswith("It is $20 (t1).")
    assert [one.tool for one in person.prompts] == [
        "skill_load",
        "knowledge_read",
        "knowledge_edit",
    ]
    assert "Pro costs $20" in acme.result.report.markdown
    assert (acme.root / "knowledge" / "plans.md").read_text() == "Pro costs $20.\n"


def test_forks_nest_to_a_limit_and_keep_a_narrowing_that_they_do_not_replace(acme):
    for name in "abc":
        acme.skill(name, mode="fork", **({"allowed_tools": "Glob"} if name == "a" else {}))
    acme.agent(*"abc", access={"knowledge": "read"})
    a, b, c = (load(name, task="Go.") for name in "abc")
    *_, deepest, _, parent = acme.run(a, b, [c, a], "From b.", "From a.")
    assert deepest.tools == ["knowledge_list", *LIBRARY[:2]]
    assert "at most 2 deep" in deepest.answers[0] and "already" in deepest.answers[1]
    assert parent.answers[0].endswith("From a.")


def test_a_fork_spends_its_parents_requests_but_leaves_it_the_last(acme):
    acme.model.connect(acme.workspace, max_requests=4)
    acme.skill("endless", mode="fork")
    acme.agent("endless")
    requests = acme.run(load("endless", task="Go."), LIST, LIST)
    assert len(requests) == 4 and "used up its budget" in requests[-1].answers[0]
    assert acme.result.status != "partial"


def test_a_skill_gets_its_model_only_if_the_operator_lists_it(acme):
    with FakeModel() as other:
        listed = [other.settings | {"name": "openai:big"}]
        acme.setting(skill_models=listed)
        acme.skill("listed", model="openai:big")
        acme.skill("unlisted", model="ollama:other", base_url=other.url, key="{env: HOME}")
        acme.agent("listed", "unlisted")
        assert [one["model"] for one in acme.run(load("unlisted"), load("listed"))] == [
            "scripted"
        ] * 2
        assert [(one["model"], len(one.answers)) for one in other.requests] == [("big", 2)]
        acme.agent("listed", model=acme.model.settings)
        assert len(acme.run(load("listed"))) == 2 and len(other.requests) == 1
    acme.agent(skill_models=[{"name": "openai:big", "monthly_tokens": 5}])
    with pytest.raises(DefinitionError, match="set `monthly_tokens` under `model`"):
        acme.workspace.agent("acme")


def test_check_names_the_row_that_a_skill_needs(acme):
    entries = "Read Edit Bash(git:*) slack_history Read(docs/**) Task"
    acme.skill("needy", allowed_tools=entries, model="openai:big")
    acme.agent("needy", access={"knowledge": "read"})
    expected = [
        *("`knowledge: update`", "`shell: sandbox`", "the `slack` row"),
        *("only `Bash` takes a scope", "no tool of this agent", "`skill_models` does not list"),
    ]
    warnings = granted(acme.workspace, "acme").warnings
    assert all(words in warning for words, warning in zip(expected, warnings, strict=True))
