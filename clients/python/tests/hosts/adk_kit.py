"""Any app of Google's kit under the plugin, for the tests that only this host has."""

import asyncio
import inspect
from collections.abc import AsyncGenerator
from pathlib import Path
from typing import Any

import pytest
from google.adk.agents import LlmAgent
from google.adk.apps import App
from google.adk.artifacts import InMemoryArtifactService
from google.adk.events import Event
from google.adk.memory import InMemoryMemoryService
from google.adk.models import BaseLlm, LlmRequest, LlmResponse
from google.adk.plugins import BasePlugin
from google.adk.runners import Runner
from google.adk.sessions import Session
from google.adk.sessions.sqlite_session_service import SqliteSessionService
from google.adk.workflow import BaseNode, FunctionNode
from google.genai import types
from pydantic import Field

from hosts import PROMPT, Host
from interlock import Client
from interlock.adk import InterlockPlugin
from interlock.v1.audit_pb2 import GetSessionRequest, GetSessionResponse, GetTaskRequest
from interlock.v1.audit_pb2_grpc import AuditServiceStub
from interlock.v1.session_pb2 import Session as Member


class Recorder(BaseLlm):
    """Each turn is text, a (tool, arguments), a part, a list of those, a response, or an async generator of those."""

    model: str = "gemini-scripted"
    turns: list[Any]
    requests: list[LlmRequest] = Field(default_factory=list)

    async def generate_content_async(
        self, llm_request: LlmRequest, stream: bool = False
    ) -> AsyncGenerator[LlmResponse, None]:
        self.requests.append(llm_request)
        turn = self.turns.pop(0) if self.turns else "Done."
        if callable(turn):
            async for response in turn():
                yield response
        else:
            yield turn if isinstance(turn, LlmResponse) else says(turn)

    def read(self) -> str:
        """Returns all that the last request held."""
        request = self.requests[-1]
        return f"{request.config.system_instruction}" + "".join(c.model_dump_json() for c in request.contents)


def says(turn: Any, **fields: Any) -> LlmResponse:
    def part(item: Any) -> types.Part:
        if isinstance(item, tuple):
            return types.Part(function_call={"name": item[0], "args": item[1]})
        return types.Part(text=item) if isinstance(item, str) else item

    parts = [part(item) for item in (turn if isinstance(turn, list) else [turn])]
    return LlmResponse(content=types.Content(role="model", parts=parts), **fields)


class Kit:
    """Runs any app. Each run has a new plugin and a new runner, and reads the session from SQLite."""

    def __init__(self, client: Client, session_id: str, folder: Path) -> None:
        self.host = Host(client, session_id)
        self.ran, self.tools = self.host.ran, {tool.__name__: tool for tool in self.host.tools()}
        self.client, self.session_id, self.policy = client, session_id, "adk"
        self.store = SqliteSessionService(str(folder / "sessions.db"))
        self.artifacts, self.memory = InMemoryArtifactService(), InMemoryMemoryService()
        self.before, self.after, self.guard_options, self.app_options = [], [], {}, {}
        self.events = []

    def agent(self, *turns: Any, **options: Any) -> LlmAgent:
        """A child that is named for a policy runs under it."""
        options = {"name": "assistant", "instruction": PROMPT, "tools": list(self.tools.values()), **options}
        return LlmAgent(model=Recorder(turns=list(turns)), **options)

    def runner(self, root: BaseNode) -> Runner:
        options = {"options": lambda _: {"id": self.session_id}, **self.guard_options}
        plugins = [*self.before, InterlockPlugin(self.client, self.policy, **options), *self.after]
        app = App(name="shop", root_agent=root, plugins=plugins, **self.app_options)
        services = {"session_service": self.store, "artifact_service": self.artifacts, "memory_service": self.memory}
        return Runner(app=app, auto_create_session=True, **services)

    def run(self, root: BaseNode, message: Any = "Go.", watch: Any = None, **options: Any) -> list[Event]:
        async def run() -> None:
            content = types.UserContent(message) if message else None
            async with self.runner(root) as runner:
                events = runner.run_async(user_id="ann", session_id=self.session_id, new_message=content, **options)
                async for event in events:
                    self.events.append(event.model_copy(deep=True))
                    if watch:
                        watch(event)

        self.events = []
        asyncio.run(run())
        return self.events

    def confirm(self, root: BaseNode, confirmed: bool = True) -> list[Event]:
        asked = [call for event in self.events for call in event.get_function_calls() if call.name.startswith("adk_")]
        assert asked
        answers = [{"id": call.id, "name": call.name, "response": {"confirmed": confirmed}} for call in asked]
        return self.run(root, [types.Part(function_response=answer) for answer in answers])

    def session(self) -> Session:
        return asyncio.run(self.store.get_session(app_name="shop", user_id="ann", session_id=self.session_id))

    def seen(self) -> str:
        """Returns all that the last run gave its caller, and all that is stored."""
        return "".join(item.model_dump_json() for item in (*self.events, self.session()))

    def texts(self) -> list[str]:
        return [part.text for event in self.events if event.content for part in event.content.parts if part.text]

    def record(self, admin: Client) -> GetSessionResponse:
        request = GetSessionRequest(agent=self.policy, session_id=self.session_id)
        return AuditServiceStub(admin.channel).GetSession(request)

    def members(self, admin: Client) -> list[Member]:
        request = GetTaskRequest(agent=self.policy, session_id=self.session_id)
        return list(AuditServiceStub(admin.channel).GetTask(request).sessions)


def gives(output: object) -> BaseNode:
    return FunctionNode(func=lambda: output, name="gives")


def plugin(name: str = "other", **callbacks: Any) -> BasePlugin:
    """Returns a plugin whose callbacks are functions of the kit's keyword arguments."""

    def method(callback: Any) -> Any:
        async def call(self: BasePlugin, **arguments: Any) -> Any:
            result = callback(**arguments)
            return await result if inspect.isawaitable(result) else result

        return call

    return type("Other", (BasePlugin,), {hook: method(callback) for hook, callback in callbacks.items()})(name)


@pytest.fixture(name="kit")
def kit_fixture(client: Client, session_id: str, tmp_path: Path) -> Kit:
    return Kit(client, session_id, tmp_path)
