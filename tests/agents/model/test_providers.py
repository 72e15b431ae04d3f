import pytest

from lookout.agents.model.choice import ModelChoice, chosen_model
from lookout.app.operations.model_check import examine_models
from lookout.core.errors import DefinitionError
from support.model import call, complete, finding
from support.workspaces import write_agent

USUAL_KEYS = ["OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GOOGLE_API_KEY", "OLLAMA_API_KEY"]
SERVERS = [
    ("anthropic:claude-sonnet-5-5", "", "/v1/messages"),
    ("google:gemini-flash-latest", "", "/v1beta/models/gemini-flash-latest:generateContent"),
    ("openai:gpt-4o", "/v1", "/v1/chat/completions"),
    ("ollama:qwen3:8b", "/v1", "/v1/chat/completions"),
    ("llama3:8b", "/v1", "/v1/chat/completions"),
]


@pytest.mark.parametrize(("name", "prefix", "path"), SERVERS)
def test_each_provider_calls_tools_and_sends_only_the_key_named(
    watcher, workspace, model, monkeypatch, name, prefix, path
):
    for usual in [*USUAL_KEYS, "ANTHROPIC_AUTH_TOKEN"]:
        monkeypatch.setenv(usual, "usual-key")
    workspace.env_file.write_text("OWN_KEY=own-key\n")
    (workspace.root / "knowledge").mkdir()
    (workspace.root / "knowledge" / "plan.md").write_text("We launch soon.")
    write_agent(workspace, "acme", {"brief": "Remind us.", "access": {"knowledge": "read"}})
    model.connect(workspace, name=name, base_url=model.url + prefix, key={"env": "OWN_KEY"})
    model.script(call("knowledge_read", path="plan.md"), complete(finding("A launch nears", "t1")))
    result = watcher.run()
    assert (result.error, result.report.title) == (None, "A launch nears")
    assert model.requests[0].path.startswith(path)
    assert "own-key" in str(model.requests[0].headers)
    assert "We launch soon." in str(model.requests[1])

    model.connect(workspace, name=name, base_url=model.url + prefix)
    assert watcher.run().error is None
    assert "usual-key" not in "".join(str(request.headers) for request in model.requests)


def test_a_providers_own_address_gets_its_key_from_the_workspace(workspace, monkeypatch):
    monkeypatch.delenv("GOOGLE_API_KEY", raising=False)
    monkeypatch.delenv("GEMINI_API_KEY", raising=False)
    workspace.env_file.write_text("GEMINI_API_KEY=found\n")
    assert ModelChoice(name="Google: gemini").api_key(workspace.secrets()) == "found"


@pytest.mark.parametrize("written", ["gpt-4o", "{name: gpt-4o}", "antropic:claude", "on"])
def test_a_model_with_no_known_place_is_refused_with_the_fix(workspace, written):
    workspace.settings_file.write_text(f"model: {written}\n")
    with pytest.raises(DefinitionError, match=r"lookout\.yaml:1: .*provider:name"):
        workspace.settings()


@pytest.mark.parametrize("written", ["off", "Off", "no", "false"])
def test_off_is_read_in_any_spelling(workspace, written):
    write_agent(workspace, "acme", f"brief: Look.\nmodel: {written}\n")
    assert chosen_model(workspace.agent("acme").model, "openai:gpt-4o") is None


def test_doctor_names_the_missing_keys_of_models_for_dreams_and_skills(workspace):
    def keyed(name):
        return {"name": "big", "base_url": "http://127.0.0.1:1/v1", "key": {"env": name}}

    workspace.settings_file.write_text("model: ollama:qwen3\n")
    models = {"dreams": {"model": keyed("DREAM_KEY")}, "skill_models": [keyed("SKILL_KEY")]}
    write_agent(workspace, "acme", {"brief": "Prices", **models})
    _, dreams, skills = examine_models(workspace, [workspace.agent("acme")])
    assert "DREAM_KEY is not set" in dreams.message and "SKILL_KEY is not set" in skills.message
    workspace.env_file.write_text("DREAM_KEY=k\nSKILL_KEY=k\n")
    assert [one.status for one in examine_models(workspace, [workspace.agent("acme")])] == ["ok"]


def test_doctor_names_a_missing_key(workspace, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY", raising=False)
    workspace.settings_file.write_text("model: anthropic:claude\n")
    [found] = examine_models(workspace, [])
    assert found.status == "problem" and "ANTHROPIC_API_KEY" in found.message
    workspace.env_file.write_text("ANTHROPIC_API_KEY=k\n")
    assert [found.status for found in examine_models(workspace, [])] == ["ok"]
