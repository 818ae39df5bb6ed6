"""The text of a request that nobody vouches for.

What is known is worked out, and all else is outside text. So a source that is new to the kit taints too.
"""

import contextlib
from collections.abc import Iterator

from google.adk.agents import BaseAgent, LlmAgent, RunConfig
from google.adk.agents.context import Context
from google.adk.agents.invocation_context import InvocationContext
from google.adk.artifacts import InMemoryArtifactService
from google.adk.code_executors.code_execution_utils import CodeExecutionUtils
from google.adk.events import Event
from google.adk.flows.llm_flows.auto_flow import AutoFlow
from google.adk.models.llm_request import LlmRequest
from google.adk.planners import PlanReActPlanner
from google.genai import types

from interlock.adk._history import fixed_plugins, is_node_input, text_of, texts_of
from interlock.adk._results import written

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
_TRANSFER = "transfer_to_agent"
_KEYED = {"text", "function_call", "function_response", "inline_data", "thought", "thought_signature"}


async def outside_text(context: Context, request: LlmRequest) -> list[str]:
    invocation = context.get_invocation_context()
    fixed = await _fixed_requests(invocation, request)

    rest = _paragraphs(request)
    for known in fixed:
        rest = rest.replace(_paragraphs(known), "\n\n", 1)
    outside = [rest.strip()] if rest.strip() else []

    contents = [*_stored(invocation), *(content for known in fixed for content in known.contents)]
    keys = {_key(content, part) for content in contents for part in content.parts or ()}
    for content in request.contents:
        outside += [text_of(part) for part in content.parts or () if _key(content, part) not in keys]
    return outside


async def _fixed_requests(invocation: InvocationContext, request: LlmRequest) -> list[LlmRequest]:
    """Repeats each of the kit's steps that writes fixed text, for a session with no state and nothing said."""
    agent = invocation.agent
    if not isinstance(agent, LlmAgent):
        return []
    transfers = [event for event in invocation.session.events if _is_bare_transfer(event)]
    session = invocation.session.model_copy(update={"state": {}, "events": transfers})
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
        # An instruction that needs state or an artifact is not fixed.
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
    yield from ("identity", "contents", "code_execution", "output_schema")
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


def _is_bare_transfer(event: Event) -> bool:
    """Is true of a transfer that says nothing but an agent's name. The kit retells it to that agent."""

    def is_bare(part: types.Part) -> bool:
        if call := part.function_call:
            return call.name == _TRANSFER and list(call.args or ()) == ["agent_name"]
        result = part.function_response
        return result is not None and result.name == _TRANSFER and result.response == {"result": None}

    parts = event.content.parts if event.content else None
    return bool(parts) and all(is_bare(part) or part.thought for part in parts or ())


def _stored(invocation: InvocationContext) -> Iterator[types.Content]:
    """Yields what the session's events hold, which the history accounts for."""
    executor = getattr(invocation.agent, "code_executor", None)
    for event in invocation.session.events:
        if not event.content or is_node_input(event):
            continue
        yield event.content
        if executor:
            content = types.Content(role=event.content.role, parts=list(event.content.parts or ()))
            fence = next(iter(executor.code_block_delimiters), ("", ""))
            CodeExecutionUtils.convert_code_execution_parts(content, fence, executor.execution_result_delimiters)
            yield content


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
