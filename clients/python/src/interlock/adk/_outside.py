"""The text of a request that nobody vouches for.

What is known is worked out, and all else is outside text. So a source that is new to the kit taints too.
"""

import contextlib
from collections.abc import Iterable, Iterator

from google.adk.agents import BaseAgent, LlmAgent, RunConfig
from google.adk.agents.context import Context
from google.adk.agents.invocation_context import InvocationContext
from google.adk.artifacts import InMemoryArtifactService
from google.adk.code_executors.code_execution_utils import CodeExecutionUtils
from google.adk.events import Event
from google.adk.flows.llm_flows.auto_flow import AutoFlow
from google.adk.flows.llm_flows.context._contents import _SINGLE_TURN_NUDGE
from google.adk.flows.llm_flows.context._fencing import OTHER_AGENT_CONTEXT_PREAMBLE, _present_other_agent_message
from google.adk.models.llm_request import LlmRequest
from google.adk.planners import PlanReActPlanner
from google.genai import types

from interlock.adk._history import fixed_plugins, is_node_input, text_of, texts_of
from interlock.adk._marks import marks_of
from interlock.adk._results import written
from interlock.adk._run import Member, Run

# The kit's tools and toolsets that add instructions of their own, or the operator's, and nothing else.
_FIXED_TOOLS = {
    "EnvironmentToolset",
    "ExampleTool",
    "FinishTaskTool",
    "LoadMemoryTool",
    "McpTool",
    "ModelConsultTool",
    "SkillToolset",
}
_FIXED_WORDS = types.UserContent([OTHER_AGENT_CONTEXT_PREAMBLE, _SINGLE_TURN_NUDGE])
_KEYED = {"text", "function_call", "function_response", "inline_data", "thought", "thought_signature"}


async def hear(member: Member, request: LlmRequest) -> None:
    """Notes what the request holds beside the member's own events."""
    run, invocation = member.run, member.context.get_invocation_context()
    heard, fixed = run.heard[member.seat], await _fixed_requests(run, invocation, request)

    rest = _paragraphs(request)
    for known in fixed:
        rest = rest.replace(_paragraphs(known), "\n\n", 1)
    if rest.strip():
        heard.add_outside([rest.strip()])

    parts = _parts(request.contents)
    for key in _parts([_FIXED_WORDS, *(content for known in fixed for content in known.contents)]):
        parts.pop(key, None)
    stored = set()
    for event in invocation.session.events:
        if keys := _parts(_forms(event, invocation)).keys() & parts.keys():
            stored |= keys
            heard.events.add(event.id)
    for key, part in parts.items():
        if key not in stored:
            is_known = part.model_dump(exclude_none=True).keys() == {"text"} and run.is_known(part.text)
            heard.texts[text_of(part)] = heard.texts.get(text_of(part), False) or not is_known


async def _fixed_requests(run: Run, invocation: InvocationContext, request: LlmRequest) -> list[LlmRequest]:
    """Repeats each of the kit's steps that writes fixed text, with no events and only the state that agents wrote."""
    agent = invocation.agent
    if not isinstance(agent, LlmAgent):
        return []
    state = {name: value for name, value in invocation.session.state.items() if run.is_known(value)}
    session = invocation.session.model_copy(update={"state": state, "events": []})
    bare = invocation.model_copy(
        update={
            "session": session,
            "artifact_service": InMemoryArtifactService(),
            "isolation_scope": None,
            "run_config": RunConfig(),
        }
    )

    requests: list[LlmRequest] = []

    def empty() -> LlmRequest:
        requests.append(LlmRequest(model=request.model))
        return requests[-1]

    flow = AutoFlow()
    for step in _fixed_steps(agent):
        # An instruction that needs other state or an artifact is not fixed.
        with contextlib.suppress(KeyError):
            async with contextlib.aclosing(flow.get_request_processor(step).run_async(bare, empty())) as events:
                await anext(events, None)
    for plugin in fixed_plugins(invocation):
        with contextlib.suppress(KeyError):
            await plugin.before_model_callback(callback_context=Context(bare), llm_request=empty())
    for tool in {id(tool): tool for tool in (*agent.tools, *request.tools_dict.values())}.values():
        if _is_fixed(tool):
            await tool.process_llm_request(tool_context=Context(invocation), llm_request=empty())  # type: ignore[union-attr]
    return requests


def _fixed_steps(agent: LlmAgent) -> Iterator[str]:
    yield from ("identity", "code_execution", "output_schema")
    if not callable(agent.instruction) and not callable(getattr(agent.root_agent, "global_instruction", "")):
        yield "instructions"
    if type(agent.planner) is PlanReActPlanner:
        yield "nl_planning"
    peers: list[BaseAgent] = agent.parent_agent.sub_agents if agent.parent_agent else []
    # A remote agent describes itself.
    if not any(hasattr(other, "_get_transfer_description") for other in (*agent.sub_agents, *peers)):
        yield "agent_transfer"


def _is_fixed(tool: object) -> bool:
    method = getattr(type(tool), "process_llm_request", None)
    if not (method and method.__module__.startswith("google.adk.")):
        return False
    # These two fetch their text: examples from a provider, and skills that have changed from a registry.
    fetches = not isinstance(getattr(tool, "examples", []), list) or getattr(tool, "_revalidate_skills", False)
    return method.__qualname__.partition(".")[0] in _FIXED_TOOLS and not fetches


def _forms(event: Event, invocation: InvocationContext) -> Iterator[types.Content]:
    """Yields each way in which the kit may show a model an event that some session's history accounts for."""
    if not event.content or is_node_input(event):
        return
    yield event.content
    if executor := getattr(invocation.agent, "code_executor", None):
        content = types.Content(role=event.content.role, parts=list(event.content.parts or ()))
        fence = next(iter(executor.code_block_delimiters), ("", ""))
        CodeExecutionUtils.convert_code_execution_parts(content, fence, executor.execution_result_delimiters)
        yield content
    # Anyone may have written an event that was stored between runs.
    if "seat" in marks_of(event) and event.author not in ("user", getattr(invocation.agent, "name", None)):
        retold = _present_other_agent_message(event)
        if retold and retold.content:
            yield retold.content


def _parts(contents: Iterable[types.Content]) -> dict[tuple[object, ...], types.Part]:
    return {_key(content, part): part for content in contents for part in content.parts or ()}


def _paragraphs(request: LlmRequest) -> str:
    return "\n\n".join(["", *texts_of(request.config.system_instruction), ""])


def _key(content: types.Content, part: types.Part) -> tuple[object, ...]:
    """Tells parts apart, but not by what the kit changes on the way: a call's ID, and whether text is a thought."""
    call, result = part.function_call, part.function_response
    rest = [repr(value) for name, value in part if value is not None and name not in _KEYED]
    return (
        content.role,
        part.text,
        call and (call.name, written(call.args)),
        result and (result.name, written(result.response), len(result.parts or ())),
        part.inline_data and part.inline_data.data,
        *rest,
    )
