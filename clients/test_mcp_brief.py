"""`mcp --brief`: every result is small, and nothing is lost by that."""

import json
import shutil
from typing import Any

import pytest
from mcp import Client, types

from conftest import REPOSITORY, Project
from test_mcp import BOTH_PROTOCOLS, EXAMPLE, call, connect, refusal

# 10,000 tokens, for a host that takes four bytes for one.
MOST_BYTES = 40_000
ADDED = ("result_id", "left_out", "how_to_go_on")


async def small(client: Client, tool: str, **arguments: Any) -> Any:
    result = await client.call_tool(tool, arguments)
    assert len(result.content[0].text.encode()) <= MOST_BYTES
    return result.structured_content


async def completed(client: Client, result_id: int, page: Any, at: str, start: int) -> Any:
    """The value of a page, with all that it leaves out."""
    holder = {"": page["value"]}
    for rest in page["left_out"]:
        where = {"at": rest["at"], "from": rest["from"]}
        more = await small(client, "result", result_id=result_id, **where)
        more = await completed(client, result_id, more, rest["at"], rest["from"])
        parent, key, offset = holder, "", start
        for step in rest["at"].removeprefix(at).split("/")[1:]:
            parent = parent[key]
            is_list = isinstance(parent, list)
            key = int(step) - offset if is_list else step.replace("~1", "/").replace("~0", "~")
            offset = 0
        parent[key] = parent[key] | more if isinstance(more, dict) else parent[key] + more
    return holder[""]


async def whole(client: Client, summary: Any) -> Any:
    value = {key: each for key, each in summary.items() if key not in ADDED}
    page = {"value": value, "left_out": summary["left_out"]}
    return await completed(client, summary["result_id"], page, "", 0)


async def finished(client: Client, tool: str, **arguments: Any) -> Any:
    result = await call(client, tool, **arguments)
    while result.get("status") == "working":
        result = await call(client, "result", result_id=result["result_id"])
    return result


def many_functions(project: Project) -> None:
    for file in range(30):
        code = "".join(f"def job_{file}_{n}():\n    return job_{file}_0()\n" for n in range(30))
        project.write(f"code/part_{file}.py", code)


async def test_a_map_is_summarised_and_its_pages_hold_all_of_it(project: Project) -> None:
    many_functions(project)
    async with connect(project) as client:
        plain = await call(client, "map")
        assert len(json.dumps(plain)) > 5 * MOST_BYTES
        assert "no tool `result`" in await refusal(client, "result", result_id=1)
    async with connect(project, flags=["--brief"]) as client:
        summary = await small(client, "map")
        assert summary["exit_code"] == 0
        assert await whole(client, summary) == plain
        found = await small(
            client, "result", result_id=summary["result_id"], at="/symbols", matching="JOB_29_17"
        )
        assert [symbol["name"] for symbol in found["value"]] == ["job_29_17"]


async def test_a_summary_counts_the_findings_that_it_leaves_out(project: Project) -> None:
    for number in range(200):
        project.skill(f"demo-{number}", f"See [the list](gone-{number}.md).\n")
    async with connect(project, flags=["--brief"]) as client:
        summary = await small(client, "check", select="REF-BROKEN-LINK")
    (rest,) = summary["left_out"]
    assert len(summary["findings"]) + rest["remaining"] == 200
    assert (summary["exit_code"], rest["counts"]["severity"]) == (1, {"high": 200})


@pytest.mark.parametrize("sentence", ["A shop lends gear. ", '山の道具を貸す店 🏕 "\\\n'])
async def test_a_large_request_comes_whole_through_pages(project: Project, sentence: str) -> None:
    async with connect(project, flags=["--brief"]) as client:
        summary = await small(client, "start_preflight", description=sentence * 4000, slug="shop")
        assert (summary["status"], summary["requests"][0]["id"]) == ("waiting", "purpose")
        state = json.loads(project.run("next", summary["run"], "--format=json"))
        assert (await whole(client, summary))["requests"] == state["requests"]


async def test_a_small_result_is_unchanged_and_a_long_refusal_is_short(project: Project) -> None:
    async with connect(project) as plain, connect(project, flags=["--brief"]) as client:
        rule = "REF-BROKEN-LINK"
        assert await small(client, "explain", rule=rule) == await call(plain, "explain", rule=rule)
        assert "takes no" in (await small(client, "check", **{"word " * 20_000: 1}))["error"]
        assert "no result 9" in await refusal(client, "result", result_id=9)
        assert "nothing at `/x`" in await refusal(client, "result", result_id=1, at="/x")
        tools = [
            [tool.name for tool in (await each.list_tools()).tools] for each in (plain, client)
        ]
        assert tools[1] == [*tools[0], "result"]


async def test_a_long_call_returns_early_and_is_fetched_later(project: Project) -> None:
    shutil.copytree(REPOSITORY / "examples/lending/built", project.root, dirs_exist_ok=True)
    waits = "echo ran >> runs; until [ -e go ]; do sleep 0.05; done"
    project.write("gatewright.toml", f'[commands]\ntest = "{waits}"\n')
    async with connect(project, flags=["--brief", "--return-after=0"]) as client:
        try:
            early = await call(client, "verify", plan="plan.json", run_commands=True)
            again = await call(client, "result", result_id=early["result_id"])
        finally:
            project.write("go", "")
        assert early["status"] == again["status"] == "working"
        assert (await finished(client, "result", result_id=early["result_id"]))["verified"] > 0
    assert (project.root / "runs").read_text() == "ran\n"


@BOTH_PROTOCOLS
async def test_the_person_is_asked_after_a_call_that_returned_early(
    project: Project, mode: str
) -> None:
    replies = {each["id"]: each for each in json.loads((EXAMPLE / "replies.json").read_text())}

    async def person(context: Any, form: Any) -> types.ElicitResult:
        reply = replies[form.message.split()[0]]
        content = {"choice": reply["choice"], "detail": reply.get("detail", "")}
        return types.ElicitResult(action="accept", content=content)

    flags = ["--brief", "--return-after=0"]
    async with connect(project, mode, flags, elicitation_callback=person) as client:
        idea = (EXAMPLE / "idea.md").read_text()
        state = await finished(client, "start_preflight", description=idea)
        while state["requests"]:
            request = state["requests"][0]["id"]
            answer = json.loads((EXAMPLE / "answers" / f"{request}.json").read_text())
            state = await finished(client, "submit", run=state["run"], answer=answer)
    assert state["outcome"] == "approved"
