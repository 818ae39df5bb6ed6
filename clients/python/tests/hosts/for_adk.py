import asyncio
from typing import Any

from google.adk.agents import LlmAgent
from google.adk.agents.context import Context
from google.adk.apps import App
from google.adk.events import Event
from google.adk.runners import Runner
from google.adk.sessions import InMemorySessionService
from google.genai import types

from hosts import PROMPT, Host, Reply
from interlock import SessionOptions
from interlock.adk import InterlockPlugin
from scripted.for_adk import Model


class ADK(Host):
    policy = "shop"
    reported_model = ("", "scripted", "scripted")

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.store = InMemorySessionService()
        self.agent_options = {}
        self.user = "ann"

    def options(self, context: Context) -> SessionOptions:
        return {"id": context.session.id, **self.who}

    def build(self) -> Runner:
        options = {"tools": self.tools(), **self.agent_options}
        agent = LlmAgent(name="shop", instruction=PROMPT, model=Model(script=self.script), **options)
        plugin = InterlockPlugin(self.client, self.policy, options=self.options, **self.adapter_options)
        app = App(name="shop", root_agent=agent, plugins=[plugin])
        return Runner(app=app, session_service=self.store, auto_create_session=True)

    def start(self, runner: Runner, parts: str | list[types.Part]) -> Reply:
        async def run() -> list[Event]:
            events = runner.run_async(
                user_id=self.user, session_id=self.session_id, new_message=types.UserContent(parts)
            )
            return [event async for event in events]

        events = self.events = asyncio.run(run())
        self.asked = [c for event in events for c in event.get_function_calls() if c.name == "adk_request_confirmation"]
        pauses = [call.args["toolConfirmation"].get("payload") for call in self.asked]
        return Reply(None if pauses else events[-1].content.parts[0].text, pauses)

    def go_on(self, runner: Runner, approve: bool, note: str) -> Reply:
        response = {"confirmed": approve, "payload": {"note": note}}
        parts = [types.Part(function_response={"id": c.id, "name": c.name, "response": response}) for c in self.asked]
        return self.start(runner, parts)
