"""A run's sessions on the server."""

import dataclasses
from collections.abc import Sequence

from google.adk.events import Event

from interlock import SessionOptions
from interlock._guard import Guard, child_options, storable
from interlock._io import ASYNCIO, IO
from interlock._json import as_text
from interlock.adk._history import conversation
from interlock.adk._run import Member
from interlock.v1.history_pb2 import Message

# The names under which the server records that a model read outside text, and that a session joined its task.
_READ = "model_context"
_JOIN = "agent_input"


async def guard_of(member: Member, io: IO = ASYNCIO) -> Guard:
    """If this raises, the member must not go on.

    A child's ancestors first show their histories, since the server learns only so who their parents are, whom
    they act for, and what the user has said.
    """
    if member.parent:
        for each in _lineage(member):
            guard = await _guard(each, io)
            if _identity(guard) not in each.run.committed:
                await _commit(each, guard, joins=True)
    return await _guard(member, io)


def note_shown(member: Member, guard: Guard) -> None:
    """Notes that an allowed call has shown the member's history."""
    member.run.committed.add(_identity(guard))


async def commit_outside(member: Member) -> None:
    """Has the server hold the taint of all that a model is about to read. If this raises, it must not.

    That may include the events of the member's ancestors. Those of other members are committed as they come.
    """
    for each in _lineage(member):
        await _commit(each, await _guard(each, ASYNCIO), joins=member.parent is not None)


async def commit_event(member: Member, event: Event) -> None:
    """Commits the outside text in a child's event, which any member may read. If this raises, none must."""
    if member.parent:
        run = member.run
        messages = conversation([event], member.seat, run.settings.unguarded, reads_outputs=True)
        if member.seat in run.unreported or any(message.untrusted for message in messages):
            await _commit(member, await guard_of(member), more=messages)


async def shown(member: Member, text: str, *ending: Message) -> str:
    """Returns what a person may be shown of a member's text."""
    for each, guard in await _checkers(member):
        text = await guard.shown(text, [*each.history(), *(ending if each is member else ())])
    return text


async def may_stream(member: Member) -> bool:
    return all([await guard.may_stream() for _, guard in await _checkers(member)])


async def _checkers(member: Member) -> list[tuple[Member, Guard]]:
    """The app's own guards also check a child that has another policy."""
    run, guard = member.run, await guard_of(member)
    if guard.agent == run.settings.agent:
        return [(member, guard)]
    while run.outer:
        run = run.outer
    app = run.member_at(())
    return [(member, guard), (app, await guard_of(app))]


async def _commit(member: Member, guard: Guard, joins: bool = False, more: Sequence[Message] = ()) -> None:
    run, messages = member.run, [*member.history(), *more]
    outside = {(guard.options["id"], message.text) for message in messages if message.untrusted}
    if member.seat in run.unreported or not outside <= run.committed:
        await guard.read(_READ, messages)
    elif joins and _identity(guard) not in run.committed:
        await guard.read(_JOIN, messages)
    else:
        return
    run.committed |= {*outside, _identity(guard)}
    run.unreported.discard(member.seat)


def _lineage(member: Member) -> list[Member]:
    parent = member.parent
    return [*_lineage(parent), member] if parent else [member]


def _identity(guard: Guard) -> tuple[str, str]:
    return guard.agent, as_text("the session's options", storable(guard.options))


async def _guard(member: Member, io: IO) -> Guard:
    run, parent = member.run, member.parent
    if parent is None:
        return Guard(run.settings, run.options.of(member.context), io)
    above = await _guard(parent, io)
    name, key = member.step
    # A tool may start an app that has a plugin of its own, which names its policy.
    agent = await above.policy_of(name) if member.seat or run.outer else run.settings.agent
    own = SessionOptions() if run.outer else run.options.given(member.context)
    options = child_options(above.agent, above.options, key, own)
    return Guard(dataclasses.replace(run.settings, agent=agent), options, io)
