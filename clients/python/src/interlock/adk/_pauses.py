"""Pauses for a person, which reach from a sub-agent up to the run."""

from google.adk.agents import LlmAgent
from google.adk.agents.context import Context
from google.adk.events import Event
from google.adk.tools.agent_tool import AgentTool
from google.genai import types

from interlock import Decision
from interlock._guard import pause
from interlock.adk._marks import Paused, marks_of
from interlock.adk._results import written
from interlock.adk._run import Caller, Member, Run
from interlock.v1.decision_pb2 import VERDICT_ALLOW, EvaluateResponse


def claim(member: Member, decision: Decision) -> bool:
    """Returns whether a call can pause. Each AgentTool above it is then bound to pause for the same approval."""
    context, caller = member.context, member.run.caller
    if context.tool_confirmation or not context.function_call_id:  # The kit cannot pause a call that it is resuming.
        return False
    if _within_confirmed_call(member):
        return False
    if not (caller and isinstance(caller.tool, AgentTool)):
        return True
    # An AgentTool's runner would not go on with a workflow's later agents.
    if caller.asked is not None or not isinstance(caller.tool.agent, LlmAgent) or not claim(caller.member, decision):
        return False
    caller.asked = decision
    return True


def _within_confirmed_call(member: Member) -> bool:
    """The kit would not go on with a single-turn agent whose own call has been confirmed."""
    caller = member.run.running_tool()
    while caller and not (isinstance(caller.tool, AgentTool) and caller.member.context.tool_confirmation):
        caller = caller.above
    return caller is not None


def ask(context: Context, decision: Decision) -> None:
    context.request_confirmation(hint=decision.reason, payload=pause(decision))
    context.actions.skip_summarization = True


def paused(caller: Caller, allow: Decision, arguments: str) -> Paused:
    """Returns what another process needs to go on with a call whose agent waits."""
    kept = Paused(arguments=arguments, audit_id=allow.audit_id, check_result=allow.response.check_result)
    if caller.asked is not None and caller.child:
        # The kit discards an AgentTool's session. Its state has gone to the caller's already.
        events = caller.child[0].invocation.session.events
        kept["events"] = [e.model_dump_json(exclude_none=True, exclude={"actions": {"state_delta"}}) for e in events]
        kept["approval_id"] = caller.asked.approval_id
    return kept


def find(context: Context, key: str, arguments: str) -> Paused | None:
    """Returns what was kept of this call, unless it has ended since."""
    for event in reversed(context.session.events):
        marks = marks_of(event)
        if kept := marks.get("paused", {}).get(key):
            is_answered = "events" not in kept or context.tool_confirmation is not None
            return kept if is_answered and kept["arguments"] == arguments else None
        ids = [call.id for call in event.get_function_calls()] + [r.id for r in event.get_function_responses()]
        is_own = event.author == context.agent_name and event.branch == context.branch
        if (is_own and context.function_call_id in ids) or (
            "call" in marks and event.node_info.path == context.node_path
        ):
            break
    return None


def allow_of(tool: str, kept: Paused) -> Decision:
    """A call that goes on is still the run that was allowed."""
    return Decision(
        tool, EvaluateResponse(verdict=VERDICT_ALLOW, audit_id=kept["audit_id"], check_result=kept["check_result"])
    )


async def restore(run: Run) -> types.Content | None:
    """Gives an AgentTool's new session the events of the one that paused. Returns the message that resumes it."""
    caller, invocation = run.caller, run.invocation
    confirmation = caller.member.context.tool_confirmation if caller else None
    if not (caller and confirmation and caller.resumes and "events" in caller.resumes):
        return None
    kept, caller.resumes = caller.resumes, None
    answer = {"confirmed": confirmation.confirmed, "payload": confirmation.payload}
    message = None
    for event in map(Event.model_validate_json, kept["events"]):
        await invocation.session_service.append_event(invocation.session, event)
        run.old_events.add(event.id)
        for call in event.get_function_calls():
            if call.id in (event.long_running_tool_ids or ()) and kept["approval_id"] in written(call.args):
                result = types.FunctionResponse(id=call.id, name=call.name, response=answer)
                message = types.Content(role="user", parts=[types.Part(function_response=result)])
    return message
