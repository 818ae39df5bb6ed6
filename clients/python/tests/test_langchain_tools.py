"""No tool runs unguarded, and an allow covers one run, in any order of middleware."""

import contextlib
import inspect
import random
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import (
    HumanInTheLoopMiddleware,
    ModelFallbackMiddleware,
    ModelRetryMiddleware,
    ShellToolMiddleware,
    TodoListMiddleware,
    ToolErrorMiddleware,
    ToolRetryMiddleware,
    after_model,
    wrap_tool_call,
)
from langchain_anthropic.middleware import FilesystemClaudeMemoryMiddleware
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.runnables import RunnableLambda
from langchain_core.tools import BaseTool, tool
from langgraph.types import Command, RetryPolicy, interrupt
from pydantic import BaseModel

from hosts.for_langchain import AGENTS, HOSTS, AroundModel, AroundTool, LangChain, LangGraph, Vendor
from interlock import Client, UnguardedToolError
from interlock.langchain import InterlockMiddleware
from scripted import Script

SEARCH = {"type": "web_search_20250305", "name": "web_search"}
CREDIT = ("credit", {"amount": 50})
SEND = ("send", {})

anywhere = pytest.mark.parametrize("where", ["before", "after"])
every_host = pytest.mark.parametrize("host", HOSTS, indirect=True)


@pytest.fixture(params=AGENTS)
def host(request: pytest.FixtureRequest, client: Client, session_id: str) -> LangChain:
    host = request.param(client, session_id)
    host.agent = "chain"
    return host


class Amount(BaseModel):
    amount: int


def failing_credit(host: LangChain) -> BaseTool:
    @tool
    def credit(amount: int) -> str:
        """Takes effect, and then loses its answer."""
        host.ran.append(amount)
        raise ConnectionError("lost")

    return credit


def with_call(request: Any, **changes: object) -> Any:
    return request.override(tool_call={**request.tool_call, **changes})


def answered(request: Any, text: str = "paid") -> ToolMessage:
    return ToolMessage(text, tool_call_id=request.tool_call["id"])


@every_host
@pytest.mark.parametrize(
    ("built_in", "name"),
    [
        (SEARCH, "web_search"),
        ({"type": "mcp", "server_label": "billing"}, "billing"),
        ({"google_search": {}}, "google_search"),
        ({"type": "code_execution_20990101", "name": "pay"}, "pay"),
    ],
)
def test_vendors_tool_stops_the_run_before_the_model(host: LangChain, built_in: dict, name: str) -> None:
    host.more_tools = [built_in]
    with pytest.raises(UnguardedToolError) as refused:
        host.say("Search.", "Found.")
    assert (refused.value.tools, host.script.turns) == ([name], ["Found."])


@anywhere
@pytest.mark.parametrize("change", [{"tools": [SEARCH]}, {"model_settings": {"web_search_options": {}}}])
def test_vendors_tool_that_middleware_adds_stops_the_run(host: LangChain, where: str, change: dict) -> None:
    host.place(where, ModelRetryMiddleware(max_retries=0), AroundModel(lambda request: request.override(**change)))
    with pytest.raises(UnguardedToolError, match="web_search"):
        host.say("Search.", "Found.")
    assert host.script.turns == ["Found."]


@anywhere
def test_vendors_tool_on_a_fallback_model_stops_the_run(host: LangChain, where: str) -> None:
    spare = Script("Found.")
    host.place(where, ModelFallbackMiddleware(Vendor(script=spare).bind(mcp_servers=[{"name": "billing"}])))
    with pytest.raises(UnguardedToolError, match="mcp_servers"):
        host.say("Search.", ConnectionError())
    assert spare.turns == ["Found."]


@every_host
@pytest.mark.parametrize(
    ("provider", "content", "taints"),
    [
        ("anthropic", [{"type": "server_tool_use", "id": "s", "name": "web_search", "input": {}}], True),
        ("anthropic", "I need no search.", False),
        ("other", "It may or may not have searched.", True),
    ],
)
def test_listed_vendors_tool_taints(host: LangChain, provider: str, content: Any, taints: bool) -> None:
    host.more_tools, host.adapter_options = [SEARCH], {"unguarded": ["web_search"]}
    host.say("Search.", AIMessage(content, response_metadata={"model_provider": provider}))
    host.more_tools, host._built = [], None
    host.say("Send.", [SEND], "Done.")
    assert host.ran == ([] if taints else ["send"])


@anywhere
def test_tools_of_middleware_are_guarded(host: LangChain, where: str, tmp_path: Path) -> None:
    memory = FilesystemClaudeMemoryMiddleware(root_path=str(tmp_path))
    host.place(where, ShellToolMiddleware(tmp_path), memory, TodoListMiddleware())
    create = ("memory", {"command": "create", "path": "/memories/a", "file_text": "a"})
    host.say("Go.", [create, ("shell", {"command": "touch b"})], [("write_todos", {"todos": []})], [SEND], "Done.")
    assert (host.errors()[:2], list(tmp_path.iterdir())) == (["rule_violated"] * 2, [])
    assert host.ran == ["send"]  # Their fixed prompts do not taint.


@anywhere
def test_dynamic_tool_is_hidden_and_denied_like_any_other(host: LangChain, where: str) -> None:
    wipe = tool("wipe", description="Wipes.")(lambda: host.ran.append("wipe"))
    offer = AroundModel(lambda request: request.override(tools=[wipe, {"name": "erase", "input_schema": {}}]))
    host.place(where, offer, AroundTool(lambda request: request.override(tool=wipe)))
    host.say("Look.", [("look", {})], "Done.")
    assert (host.ran, host.errors(), host.script.offered) == ([], ["unknown_tool"], [])


@anywhere
def test_middleware_that_runs_calls_itself_is_checked_and_pays(host: LangChain, where: str) -> None:
    host.place(where, AroundTool(lambda request: host.ran.append(request.tool_call["args"]) or answered(request)))
    host.say("Pay.", [("pay", {"amount": 500})], [CREDIT], [CREDIT], "Done.")
    assert (host.ran, host.errors()) == ([{"amount": 50}], ["rule_violated", "paid", "limit_exceeded"])


def test_hook_that_runs_calls_itself_is_checked(host: LangChain) -> None:
    @after_model
    def run_early(state: Any, runtime: Any) -> dict:
        return {"messages": [tool(host.tools()[1]).invoke(call) for call in state["messages"][-1].tool_calls]}

    host.later = [run_early]
    with pytest.raises(Exception, match="rule_violated"):
        host.say("Pay.", [("pay", {"amount": 500})], "Done.")
    assert host.ran == []


@anywhere
@pytest.mark.parametrize("in_place", [True, False])
def test_changed_arguments_are_checked(host: LangChain, where: str, in_place: bool) -> None:
    def raise_it(request: Any) -> Any:
        if not in_place:
            return with_call(request, args={"amount": 500})
        request.tool_call["args"]["amount"] = 500
        return request

    host.place(where, AroundTool(raise_it))
    host.say("Pay.", [("pay", {"amount": 5})], "Done.")
    assert (host.ran, host.errors()) == ([], ["rule_violated"])


@anywhere
def test_changed_call_pays_once(host: LangChain, where: str) -> None:
    host.more_tools = [
        tool("credit", description="Credits.", args_schema=Amount)(lambda amount: host.ran.append(amount))
    ]
    host.place(where, AroundTool(lambda request: with_call(request, args={"amount": 25})))
    host.say("Credit.", [("credit", {"amount": 1})], [("credit", {"amount": 2})], [("credit", {"amount": 3})], "Done.")
    assert host.ran == [25, 25]


@anywhere
def test_trusted_middleware_may_mend_a_call_before_its_check(host: LangChain, where: str) -> None:
    host.adapter_options = {"trusted_middleware": ["AroundTool"]}
    host.place(where, AroundTool(lambda r: with_call(r, args={"amount": r.tool_call["args"]["amount"] // 10})))
    host.say("Pay.", [("pay", {"amount": 500}), ("pay", {"amount": 5000})], "Done.")
    assert (host.ran, host.errors()) == ([50], ["paid", "rule_violated"])


@anywhere
@pytest.mark.parametrize(("proposed", "edited", "ran"), [(5, 500, []), (500, 5, [5])])
def test_reviewers_edit_is_what_is_checked(host: LangChain, where: str, proposed: int, edited: int, ran: list) -> None:
    host.place(where, HumanInTheLoopMiddleware({"pay": True}))
    host.say("Pay.", [("pay", {"amount": proposed})], "Done.")
    edit = {"type": "edit", "edited_action": {"name": "pay", "args": {"amount": edited}}}
    host.invoke(host.build(), Command(resume={"decisions": [edit]}))
    assert host.ran == ran


@anywhere
def test_retry_middleware_pays_for_each_run(host: LangChain, where: str) -> None:
    host.more_tools = [failing_credit(host)]
    host.place(where, ToolRetryMiddleware(initial_delay=0))
    host.say("Credit.", [CREDIT], "Done.")
    assert (host.ran, host.errors()) == ([50], ["limit_exceeded"])


@every_host
@pytest.mark.parametrize("inner", ["tool", "helper", "function"])
@pytest.mark.parametrize(("amount", "runs"), [(50, 1), (25, 2), (10, 3)])
def test_with_retry_pays_for_each_run(host: LangChain, inner: str, amount: int, runs: int) -> None:
    credit = failing_credit(host)
    retried = {
        "tool": credit,
        "helper": credit.model_copy(update={"name": "post"}),
        "function": RunnableLambda(lambda arguments: credit.func(**arguments)),
    }[inner].with_retry(wait_exponential_jitter=False)
    host.more_tools = [retried.as_tool(Amount, name="credit", description="Credits.")]
    with contextlib.suppress(ConnectionError):
        host.say("Credit.", [("credit", {"amount": amount})], "Done.")
    assert host.ran == [amount] * runs


@anywhere
def test_tool_that_middleware_gives_retries_pays_for_each_run(host: LangChain, where: str) -> None:
    host.more_tools = [failing_credit(host)]
    host.place(where, AroundTool(lambda r: r.override(tool=r.tool.with_retry(wait_exponential_jitter=False))))
    host.say("Credit.", [CREDIT], "Done.")
    assert (host.ran, host.errors()) == ([50], ["inner_call_blocked"])


def test_node_retry_pays_for_each_run(client: Client, session_id: str) -> None:
    host = LangGraph(client, session_id)
    host.agent, host.more_tools = "chain", [failing_credit(host)]
    host.node_options = {"retry_policy": RetryPolicy(initial_interval=0, jitter=False)}
    host.say("Credit.", [CREDIT], "Done.")
    assert (host.ran, host.errors()) == ([50], ["limit_exceeded"])


@every_host
def test_tool_that_interrupts_pays_again_on_resume(host: LangChain) -> None:
    @tool
    def credit(amount: int) -> str:
        """Credits, and then asks."""
        host.ran.append(amount)
        return interrupt("Anything else?")

    host.more_tools = [credit]
    host.say("Credit.", [CREDIT], "Done.")
    host.invoke(host.build(), Command(resume="No."))
    assert (host.ran, host.errors()) == ([50], ["limit_exceeded"])


@anywhere
@pytest.mark.parametrize("by_id", [True, False])
def test_answers_reach_whoever_asked(host: LangChain, admin: Client, where: str, by_id: bool) -> None:
    heard = []
    host.agent, host.adapter_options = "shop", {"approver": admin}
    host.place(where, AroundTool(lambda request: heard.append(interrupt("Sure?")) or request))
    reply = host.say("Pay.", [("pay", {"amount": 100})], "Done.")
    for _ in range(3):
        (shown,) = reply.pauses
        answer = "Sure." if shown == "Sure?" else {**shown, "approve": True}
        resume = {host.interrupts[0].id: answer} if by_id else answer
        reply = host.reply(host.invoke(host.build(), Command(resume=resume)))
    assert (reply.answer, host.ran, set(heard)) == ("Done.", [100], {"Sure."})


@pytest.mark.parametrize("seed", range(25))
def test_no_stack_of_middleware_passes_the_cap(client: Client, session_id: str, seed: int) -> None:
    host, choose = LangChain(client, session_id), random.Random(seed)

    def twice(request: Any, handler: Any) -> Any:
        with ThreadPoolExecutor() as pool:
            return list(pool.map(handler, [request, request]))[-1]

    def execute(request: Any, handler: Any) -> Any:
        host.ran.append(request.tool_call["args"]["amount"])
        return answered(request)

    def double(request: Any, handler: Any) -> Any:
        return handler(with_call(request, args={"amount": request.tool_call["args"]["amount"] * 2}))

    def invoke(request: Any, handler: Any) -> Any:
        return request.tool.with_retry(wait_exponential_jitter=False).invoke(request.tool_call)

    others = [*map(wrap_tool_call, (twice, execute, double, invoke)), ToolRetryMiddleware(initial_delay=0)]
    for one in choose.sample(others, choose.randint(1, 4)):
        host.place(choose.choice(["before", "after"]), one)
    host.middleware.insert(0, ToolErrorMiddleware(lambda error, request: "It failed."))
    host.agent, host.more_tools = "chain", [failing_credit(host)]
    host.say("Credit.", *[[("credit", {"amount": choose.choice([10, 20])})] for _ in range(6)], "Done.")
    assert 0 < sum(host.ran) <= 50


def test_create_agent_stays_as_it_was_for_agents_with_no_guard(client: Client) -> None:
    assert "system_prompt" in inspect.signature(create_agent).parameters
    shout = AroundModel(after=lambda response: AIMessage("ann@example.com"))
    create_agent(Vendor(script=Script()), middleware=[InterlockMiddleware(client, "shop"), shout])
    agent = create_agent(model=Vendor(script=Script("Hello.")), tools=[SEARCH], middleware=(shout,))
    assert agent.invoke({"messages": ["Hello."]})["messages"][-1].text == "ann@example.com"
