import asyncio
from typing import Any

from agents import Agent, RunResult, RunResultStreaming, RunState, SQLiteSession, function_tool

from hosts import PROMPT, Host, Reply
from interlock.openai_agents import InterlockRunner, approval
from scripted.for_openai_agents import model


class OpenAIAgents(Host):
    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.tool_options = {}
        self.policy = "shop"

    def agent(self) -> Agent[Any]:
        tools = [function_tool(function, strict_mode=False, **self.tool_options) for function in self.tools()]
        return Agent("shop", instructions=PROMPT, tools=tools, model=model(self.script))

    def build(self) -> tuple[InterlockRunner, Agent[Any]]:
        return InterlockRunner(self.client, self.policy, **self.adapter_options), self.agent()

    async def run(
        self, runner: InterlockRunner, agent: Agent[Any], given: Any, **options: Any
    ) -> RunResult | RunResultStreaming:
        return await runner.run(agent, given, **options)

    def start(self, built: tuple[InterlockRunner, Agent[Any]], given: Any) -> Reply:
        runner, agent = built
        agent.model = model(self.script)
        result = asyncio.run(self.run(runner, agent, given, session=SQLiteSession(self.session_id), options=self.who))
        if result.interruptions:
            self.saved = result.to_state().to_string()
        return Reply(result.final_output, [approval(item) for item in result.interruptions])

    def go_on(self, built: tuple[InterlockRunner, Agent[Any]], approve: bool | None, note: str) -> Reply:
        state = asyncio.run(RunState.from_string(built[1], self.saved))
        for item in state.get_interruptions():
            if approve:
                state.approve(item)
            elif approve is False:
                state.reject(item, rejection_message=note or None)
        return self.start(built, state)


class StreamedOpenAIAgents(OpenAIAgents):
    async def run(
        self, runner: InterlockRunner, agent: Agent[Any], given: Any, **options: Any
    ) -> RunResult | RunResultStreaming:
        result = runner.run_streamed(agent, given, **options)
        async for _ in result.stream_events():
            pass
        return result
