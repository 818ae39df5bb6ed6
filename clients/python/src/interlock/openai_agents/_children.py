"""The answers of the agents that a tool has run."""

from interlock.openai_agents._results import text_of
from interlock.openai_agents._run import Caller, Run


async def hand_back(caller: Caller) -> bool:
    """Commits each with what its agent has read. Returns False if the parent's model must not get the tool's result."""
    for child in caller.children:
        if child.result is None or child.result.final_output is None or _is_part_of_tool(child):
            continue
        answer = text_of(child.result.final_output)
        # A run under a policy of its own has checked all its text.
        if await child.guard.hand_back(answer, child.history(), is_checked=True) != answer:
            return False
    return True


def _is_part_of_tool(child: Run) -> bool:
    """A model that only rewords what the tool gave it makes that tool's result, and the policy says if that taints."""
    return bool(child.log.outside()) and not child.log.has_results()
