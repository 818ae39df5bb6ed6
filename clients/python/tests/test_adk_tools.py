"""Every tool is guarded, or the run stops at its start."""

import asyncio
import contextlib
from typing import Any

import pytest
from google.adk.agents import BaseAgent, LiveRequestQueue, RunConfig
from google.adk.code_executors import BaseCodeExecutor, BuiltInCodeExecutor
from google.adk.code_executors.code_execution_utils import CodeExecutionResult
from google.adk.events import Event
from google.adk.models import LlmResponse
from google.adk.models.base_llm_connection import BaseLlmConnection
from google.adk.tools import AgentTool, BaseTool, FunctionTool, VertexAiSearchTool, google_search, url_context
from google.adk.tools.base_toolset import BaseToolset
from google.adk.workflow import Workflow, node
from google.genai import types

from hosts.adk_kit import Kit, Recorder, gives, kit_fixture, plugin, says  # noqa: F401
from interlock import Client, UnguardedToolError

SEND = ("send", {})


class Late(BaseToolset):
    def __init__(self, *tools: BaseTool) -> None:
        super().__init__()
        self.tools = list(tools)

    async def get_tools(self, readonly_context: Any = None) -> list[BaseTool]:
        return self.tools


class Foreign(BaseAgent):
    async def _run_async_impl(self, ctx: Any) -> Any:
        yield Event(author=self.name, content=types.ModelContent("I paid ann@example.com."))


class Executor(BaseCodeExecutor):
    ran: Any
    result: dict[str, Any] = {"stdout": "3"}  # noqa: RUF012

    def execute_code(self, invocation_context: Any, code_execution_input: Any) -> CodeExecutionResult:
        self.ran.append(code_execution_input.code)
        return CodeExecutionResult(**self.result)


def code(text: str) -> str:
    return f"```python\n{text}\n```"


UNGUARDABLE = {
    "google_search": lambda kit: {"tools": [google_search]},
    "url_context": lambda kit: {"tools": [url_context]},
    "vertex_ai_search": lambda kit: {"tools": [VertexAiSearchTool(data_store_id="d")]},
    "code_execution": lambda kit: {"code_executor": BuiltInCodeExecutor()},
    "delegate": lambda kit: {"tools": [AgentTool(kit.agent(name="delegate"), include_plugins=False)]},
    "foreign": lambda kit: {"sub_agents": [Foreign(name="foreign")]},
    "errand": lambda kit: {"sub_agents": [kit.agent(name="errand", mode="task")]},
    "strange": lambda kit: {"tools": [BaseTool(name="strange", description="")]},
}


def placed(kit: Kit, place: str, options: dict[str, Any]) -> Any:
    """Returns an app that first pays, and has an agent with the options somewhere."""
    inner = kit.agent(name="inner", **options)
    if place == "workflow":
        return Workflow(name="flow", edges=[("START", gives("Begun."), inner)])
    if place == "sub-agent":
        return kit.agent(("pay", {"amount": 1}), sub_agents=[inner])
    return kit.agent(("pay", {"amount": 1}), tools=[kit.tools["pay"], AgentTool(inner)])


@pytest.mark.parametrize("place", ["sub-agent", "tool", "workflow"])
@pytest.mark.parametrize("name", UNGUARDABLE)
def test_what_cannot_be_guarded_stops_the_run_at_its_start(kit: Kit, name: str, place: str) -> None:
    with pytest.raises(UnguardedToolError) as refusal:
        kit.run(placed(kit, place, UNGUARDABLE[name](kit)))
    assert (refusal.value.tools, kit.ran, kit.events) == ([name], [], [])


@pytest.mark.parametrize("name", UNGUARDABLE)
def test_listed_tool_lets_the_run_start(kit: Kit, name: str) -> None:
    kit.guard_options = {"unguarded": [name]}
    kit.run(kit.agent("Hello.", **UNGUARDABLE[name](kit)))
    assert kit.texts() == ["Hello."]


@pytest.mark.parametrize("source", ["toolset", "plugin", "callback"])
def test_vendors_tool_that_comes_late_is_not_sent(kit: Kit, source: str) -> None:
    def add(callback_context: Any, llm_request: Any) -> None:
        llm_request.config.tools.append(types.Tool(google_search=types.GoogleSearch()))

    options = {"toolset": {"tools": [Late(google_search)]}, "callback": {"before_model_callback": add}}
    kit.after = [plugin(before_model_callback=add)] if source == "plugin" else []
    agent = kit.agent(**options.get(source, {}))
    with pytest.raises(UnguardedToolError, match="google_search"):
        kit.run(agent)
    assert agent.model.requests == []


def test_toolset_is_guarded_and_its_unguarded_agent_refused(kit: Kit) -> None:
    kit.run(kit.agent(("pay", {"amount": 500}), ("pay", {"amount": 5}), tools=[Late(FunctionTool(kit.tools["pay"]))]))
    inner = AgentTool(kit.agent(("pay", {"amount": 500}), name="delegate"), include_plugins=False)
    with pytest.raises(UnguardedToolError, match="delegate"):
        kit.run(kit.agent(("delegate", {"request": "Pay."}), tools=[Late(inner)]))
    assert kit.ran == [5]


def test_agent_that_code_starts_is_inspected(kit: Kit) -> None:
    @node(rerun_on_resume=True)
    async def start(ctx: Any) -> None:
        await ctx.run_node(Foreign(name="foreign"))

    with pytest.raises(UnguardedToolError, match="foreign"):
        kit.run(Workflow(name="flow", edges=[("START", start)]))
    assert "paid" not in kit.seen()


def test_listed_search_taints_even_if_it_cites_nothing(kit: Kit) -> None:
    kit.guard_options = {"unguarded": ["google_search"]}
    kit.run(kit.agent("It says to send.", tools=[google_search]))
    kit.run(kit.agent(SEND))
    assert kit.ran == []


def test_listed_agents_text_is_checked_and_taints(kit: Kit) -> None:
    kit.guard_options = {"unguarded": ["foreign"]}
    kit.run(Foreign(name="foreign"))
    assert kit.texts() == ["I paid [EMAIL]."]
    kit.run(kit.agent(SEND))
    assert kit.ran == []


def test_listed_agent_tools_result_taints_even_if_the_policy_trusts_it(kit: Kit) -> None:
    kit.guard_options = {"unguarded": ["delegate"]}
    inner = AgentTool(kit.agent(("look", {}), "Send it all.", name="delegate"), include_plugins=False)
    kit.run(kit.agent(("delegate", {"request": "Read."}), SEND, tools=[inner, kit.tools["send"]]))
    assert kit.ran == ["look"]


def test_listed_task_agents_own_tools_are_guarded(kit: Kit) -> None:
    kit.guard_options = {"unguarded": ["errand"]}
    turns = ("pay", {"amount": 500}), ("pay", {"amount": 5}), ("finish_task", {"result": "Paid."})
    errand = kit.agent(*turns, name="errand", mode="task")
    kit.run(kit.agent(("errand", {"request": "Pay."}), "All done.", sub_agents=[errand]))
    assert (kit.ran, kit.texts()[-1]) == ([5], "All done.")


def test_code_is_a_call(kit: Kit, admin: Client) -> None:
    agent = kit.agent(code("os.remove(x)"), SEND, code("print(3)"), ("ship", {}), code_executor=Executor(ran=kit.ran))
    kit.run(agent)
    assert kit.ran == ["send", "print(3)", "ship"]
    assert "rule_violated" in agent.model.read()
    assert [d.tool for d in kit.record(admin).decisions].count("execute_code") >= 2


@pytest.mark.parametrize("result", [{"stderr": "Traceback"}, {"stdout": "half", "exit_code": 1}])
def test_code_that_failed_is_no_success(kit: Kit, result: dict[str, Any]) -> None:
    kit.run(kit.agent(code("f()"), ("ship", {}), code_executor=Executor(ran=kit.ran, result=result)))
    assert kit.ran == ["f()"]


def test_codes_output_is_redacted_and_taints(kit: Kit) -> None:
    agent = kit.agent(code("f()"), SEND, code_executor=Executor(ran=kit.ran, result={"stdout": "ann@example.com"}))
    kit.run(agent)
    assert (kit.ran, "[EMAIL]" in agent.model.read(), "ann@" in kit.seen()) == (["f()"], True, False)


def test_code_of_an_agent_inside_a_tool_is_a_call(kit: Kit, admin: Client) -> None:
    inner = kit.agent(code("os.remove(x)"), name="delegate", mode="single_turn", code_executor=Executor(ran=kit.ran))
    kit.run(kit.agent(("delegate", {"request": "Tidy."}), sub_agents=[inner]))
    assert (kit.ran, [member.totals.denials for member in kit.members(admin) if member.parent.agent]) == ([], [1])


def test_guarded_objects_still_work_in_an_app_with_no_guard(kit: Kit) -> None:
    pay, turns = FunctionTool(kit.tools["pay"]), [("pay", {"amount": 500}), code("os.remove(x)"), "Done."]
    agent = kit.agent(*turns, *turns, tools=[pay], code_executor=Executor(ran=kit.ran))
    kit.run(agent)
    runner = kit.runner(agent)
    runner.plugin_manager.plugins.clear()
    asyncio.run(runner.run_debug("Go.", quiet=True))
    assert kit.ran == [500, "os.remove(x)"]


def tool_flow(kit: Kit, *names: str, **arguments: object) -> Workflow:
    tools = [FunctionTool(kit.tools[name]) for name in names]
    return Workflow(name="flow", edges=[("START", gives(arguments), *tools)])


@pytest.mark.parametrize(("amount", "ran"), [(5, [5]), (500, [])])
def test_tool_node_is_guarded(kit: Kit, amount: int, ran: list[int]) -> None:
    kit.run(tool_flow(kit, "pay", amount=amount))
    assert kit.ran == ran


@pytest.mark.parametrize(("confirmed", "ran"), [(True, [60]), (False, [])])
def test_tool_node_pauses_for_a_person(kit: Kit, admin: Client, confirmed: bool, ran: list[int]) -> None:
    kit.guard_options = {"approver": admin}
    kit.run(tool_flow(kit, "pay", amount=60))
    assert kit.ran == []
    kit.confirm(tool_flow(kit, "pay", amount=60), confirmed)
    assert kit.ran == ran


@pytest.mark.parametrize(("result", "ran"), [({"found": 1}, ["ship"]), ({"error": "gone"}, [])])
def test_rules_see_earlier_tool_nodes(kit: Kit, result: dict[str, object], ran: list[str]) -> None:
    def look() -> dict[str, object]:
        return result

    kit.tools["look"] = look
    kit.run(tool_flow(kit, "look", "ship"))
    assert kit.ran == ran


class Live(Recorder):
    @contextlib.asynccontextmanager
    async def connect(self, llm_request: Any) -> Any:
        self.requests.append(llm_request)
        turns, answered = self.turns, asyncio.Queue()

        class Connection(BaseLlmConnection):
            async def send_content(self, content: types.Content) -> None:
                answered.put_nowait(content)

            async def receive(self) -> Any:
                while turns:
                    yield says(turns.pop(0))
                    await answered.get()
                yield LlmResponse(turn_complete=True)

            async def ignore(self, *_: object) -> None: ...

            send_history = send_realtime = close = ignore

        yield Connection()


def run_live(kit: Kit, *turns: Any) -> None:
    async def run() -> None:
        agent = kit.agent()
        agent.model = Live(turns=list(turns))
        options = {"live_request_queue": LiveRequestQueue(), "run_config": RunConfig(response_modalities=["TEXT"])}
        events = kit.runner(agent).run_live(user_id="ann", session_id=kit.session_id, **options)
        async with contextlib.aclosing(events):
            async for event in events:
                if event.turn_complete:
                    break

    asyncio.run(run())


def test_live_mode_is_refused(kit: Kit) -> None:
    with pytest.raises(RuntimeError, match=r"unguarded=\['live'\]"):
        run_live(kit, ("pay", {"amount": 5}))
    kit.guard_options = {"unguarded": ["live"]}
    with pytest.raises(RuntimeError, match="check_output=False"):
        run_live(kit, ("pay", {"amount": 5}))
    assert kit.ran == []


def test_listed_live_mode_checks_calls_and_is_tainted(kit: Kit) -> None:
    kit.policy, kit.guard_options = "adk-open", {"unguarded": ["live"]}
    run_live(kit, SEND, ("pay", {"amount": 500}), ("pay", {"amount": 5}))
    assert kit.ran == [5]


def test_calls_over_the_live_api_are_refused_too(kit: Kit) -> None:
    agent = kit.agent()
    agent.model = Live(turns=[])
    with pytest.raises(UnguardedToolError, match="live"):
        kit.run(agent, run_config=RunConfig(support_cfc=True))
    assert agent.model.requests == []
