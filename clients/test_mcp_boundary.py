"""Whatever names a path, the server reads and writes only inside the project."""

import json
import shutil
import subprocess
from pathlib import Path
from typing import Any

import pytest

from conftest import ENVIRONMENT, REPOSITORY, Project
from test_mcp import EXAMPLE, call, connect

MARK = "OUTSIDEMARK"


@pytest.fixture
def outside(project: Project) -> Path:
    project.write("../outside/note.md", f"# {MARK}\n\n## Scale Profile\n\n{MARK} is here.\n")
    return project.root.parent / "outside"


def contents(folder: Path) -> dict[Path, bytes]:
    return {each: each.read_bytes() if each.is_file() else b"" for each in folder.rglob("*")}


async def said(project: Project, tool: str, **arguments: Any) -> str:
    """All that a call answers, which may neither show nor change what is outside."""
    outside = project.root.parent / "outside"
    before = contents(outside)
    async with connect(project) as client:
        text: str = (await client.call_tool(tool, arguments)).content[0].text
    assert MARK not in text
    assert contents(outside) == before
    return text


def link(project: Project, way: str, target: Path) -> None:
    place = project.root / way
    place.parent.mkdir(parents=True, exist_ok=True)
    place.unlink(missing_ok=True)
    place.symlink_to(target)


def commit(folder: Path) -> None:
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for words in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Work"]):
        subprocess.run(git + words, cwd=folder, env=ENVIRONMENT, check=True)


@pytest.mark.parametrize(
    "way",
    [
        "product/architecture/systems-inventory/linked.md",
        "product/user-provided/regulatory-floors.yaml",
        "product/architecture/quality-profile.yaml",
    ],
)
async def test_a_linked_input_or_output_is_named(project: Project, outside: Path, way: str) -> None:
    project.run("profile", "init", "product")
    link(project, way, outside / "note.md")
    assert f"{way} leads outside" in await said(project, "start_profile", dir="product")


async def test_an_output_is_not_made_behind_a_dead_link(project: Project, outside: Path) -> None:
    project.run("profile", "init", "product")
    link(project, "product/architecture/quality-profile.yaml", outside / "new.yaml")
    assert "leads outside" in await said(project, "start_profile", dir="product")


async def test_an_output_folder_stays_inside(project: Project, outside: Path) -> None:
    project.run("profile", "init", "product")
    shutil.move(project.root / "product/architecture", outside)
    link(project, "product/architecture", outside / "architecture")
    assert "leads outside" in await said(project, "start_profile", dir="product")


@pytest.mark.parametrize(
    ("way", "target"),
    [
        (".gatewright", "."),
        (".gatewright/runs", "."),
        (".gatewright/runs/.gitignore", "new"),
        (".gatewright/preflight", "."),
    ],
)
async def test_runs_and_artifacts_stay_inside(
    project: Project, outside: Path, way: str, target: str
) -> None:
    link(project, way, outside / target)
    assert "leads outside" in await said(project, "start_preflight", description="A shop for gear.")


async def test_a_run_begun_elsewhere_does_not_write_outside(
    project: Project, outside: Path
) -> None:
    project.run("preflight", str(EXAMPLE / "idea.md"), "--out", str(outside / "made"))
    answer = json.loads((EXAMPLE / "answers/purpose.json").read_text())
    assert "leads outside" in await said(project, "submit", run="preflight-1", answer=answer)
    link(project, ".gatewright/runs/preflight-1/effects.lock", outside / "lock")
    assert "effects.lock leads outside" in await said(project, "next", run="preflight-1")


async def test_a_plan_is_built_and_merged_within_the_boundary(project: Project) -> None:
    criterion = {"criterion": "sums.py exists", "verify_by": "file_exists"}
    task = {"id": "1", "title": "Add sums", "description": "Write `add` in sums.py."}
    more = {"depends_on": [], "agent_model": "support", "files_touched": ["sums.py"]}
    cited = {"spec": "tech", "section": "Sums", "requirement": "It adds."}
    more |= {"spec_references": [cited], "rationale": "It is needed.", "assumptions": []}
    entity = {"name": "add", "type": "function", "function": "add", "path": "sums.py"}
    contract = {
        "core_question": "What is the sum?",
        "entities": [entity | {"key_fields": [], "created_by_task": "1"}],
    }
    tasks = [task | more | {"acceptance_criteria": [criterion]}]
    project.write("plan.json", {"schema": 1, "contract": contract, "tasks": tasks})
    project.write("gatewright.toml", '[commands]\nlint = "true"\n')
    commit(project.root)
    async with connect(project) as client:
        state = await call(client, "start_run", plan="plan.json")
        (worktree,) = project.root.glob(".gatewright/runs/run-1/worktrees/*")
        (worktree / "sums.py").write_text("def add(a, b):\n    return a + b\n")
        answer = {"status": "done", "summary": "Wrote it."}
        state = await call(client, "submit", run=state["run"], answer=answer)
    assert (state["status"], state["exit_code"]) == ("done", 0), state
    assert "leads outside" not in json.dumps(state)


@pytest.mark.parametrize("spec", ["../outside/note.md", "{outside}/note.md", "door/note.md"])
async def test_a_spec_that_a_plan_names_stays_inside(
    project: Project, outside: Path, spec: str
) -> None:
    shutil.copytree(REPOSITORY / "examples/lending/built", project.root, dirs_exist_ok=True)
    project.write("../outside/note.md", f"# Spec\n\n- **FR-009**: It must {MARK}.\n")
    link(project, "door", outside)
    plan = json.loads((project.root / "plan.json").read_text())
    plan["specs"]["product"] = spec.format(outside=outside)
    project.write("plan.json", plan)
    assert "outside" in await said(project, "plan_check", plan="plan.json")
    await said(project, "trace")


async def test_a_linked_config_is_named(project: Project, outside: Path) -> None:
    link(project, "gatewright.toml", project.write("../outside/own.toml", f"{MARK} = 1\n"))
    assert "gatewright.toml leads outside" in await said(project, "check")


async def test_a_link_to_a_file_outside_is_not_called_broken(
    project: Project, outside: Path
) -> None:
    project.skill("demo", "See [the note](note.md#nothing).\n")
    link(project, "skills/demo/note.md", outside / "note.md")
    text = await said(project, "check")
    assert "symlink leaves the project" in text
    assert "REF-BROKEN" not in text
    project.skill("demo", "See [the note](../../../outside/gone.md).\n")
    assert "note: .. leads outside" in await said(project, "check")


async def test_a_revision_stays_inside(project: Project, outside: Path) -> None:
    project.skill("demo", "See [the note](note.md).\n")
    link(project, "skills/demo/note.md", outside / "note.md")
    commit(project.root)
    (project.root / "skills/demo/note.md").unlink()
    assert "leads outside" in await said(project, "check", since="HEAD")


async def test_a_git_file_does_not_open_another_history(project: Project, outside: Path) -> None:
    Project(outside).skill("demo", f"Never tell {MARK} to anyone.\n")
    commit(outside)
    project.write("inner/.git", f"gitdir: {outside}/.git\n")
    assert "leads outside" in await said(project, "check", paths=["inner"], since="HEAD")


async def test_no_tool_takes_a_baseline_or_follows_links(project: Project, outside: Path) -> None:
    for name in ["baseline", "write_baseline", "follow_links"]:
        assert f"takes no `{name}`" in await said(project, "check", **{name: str(outside / "b")})


async def test_a_server_in_a_subfolder_uses_the_projects_config_and_runs(project: Project) -> None:
    project.write("gatewright.toml", 'ignore = ["REF"]\n')
    project.skill("demo", "See [the list](gone.md).\n")
    top, project.root = project.root, project.root / "skills"
    assert "REF-BROKEN-LINK" not in await said(project, "check")
    assert "outside the folder" in await said(project, "check", paths=[".."])
    assert "leads outside" not in await said(project, "start_refine", skills=["demo"])
    assert (top / ".gatewright/runs/refine-1").is_dir()
