"""A lead whose tools run a clerk, in each way that a framework has. A resume builds both anew."""

import base64
import os
import uuid
from collections.abc import Callable
from typing import Any

from agents import Agent, Runner, ToolOutputImage, function_tool
from langchain.agents import create_agent
from langchain_core.tools import StructuredTool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition

from hosts import Host
from hosts.for_langchain import AsyncLangChain, LangChain, LangGraph, Vendor
from hosts.for_openai_agents import OpenAIAgents, StreamedOpenAIAgents
from interlock.langchain import InterlockMiddleware
from interlock.openai_agents import InterlockRunner
from scripted import Script
from scripted.for_openai_agents import model

LEAD, CLERK = "team-lead", "team-clerk"
DELEGATING = "delegate", "consult", "escalate"
INSTRUCTIONS = "You are a clerk."


def picture() -> str:
    return "data:image/png;base64," + base64.b64encode(os.urandom(1 << 20)).decode()


class Team(Host):
    """`clerk` is the sub-agent's script. `brief` makes its input of what the lead's model wrote."""

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.clerk, self.clerks_name = Script(), CLERK
        self.brief = lambda task: task
        # If set, the tool makes the clerk itself, with these instructions.
        self.made_prompt = None

    def working_tools(self) -> list[Callable[..., object]]:
        def screenshot() -> object:
            """Shows the screen."""
            return self.image(picture())

        return [*(tool for tool in Host.tools(self) if tool.__name__ in ("look", "pay", "send")), screenshot]


class AgentAsTool(Team, OpenAIAgents):
    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.policy = LEAD

    def image(self, url: str) -> object:
        return ToolOutputImage(image_url=url)

    def tools(self) -> list[Callable[..., object]]:
        return self.working_tools()

    def agent(self) -> Agent[Any]:
        lead = super().agent()
        clerk = lead.clone(name=self.clerks_name, instructions=INSTRUCTIONS, model=model(self.clerk))
        return lead.clone(tools=[*lead.tools, *(self.delegating(clerk, name) for name in DELEGATING)])

    def delegating(self, clerk: Agent[Any], name: str) -> Any:
        return clerk.as_tool(name, "Delegates.", input_builder=lambda call: self.brief(call["params"]["input"]))


class NestedRun(AgentAsTool):
    def delegating(self, clerk: Agent[Any], name: str) -> Any:
        async def delegate(input: str) -> str:
            agent = clerk.clone(instructions=self.made_prompt) if self.made_prompt else clerk
            return (await self.run_clerk(agent, self.brief(input))).final_output.strip()

        return function_tool(delegate, name_override=name)

    async def run_clerk(self, clerk: Agent[Any], task: str) -> Any:
        return await Runner.run(clerk, task)


class OwnRunner(NestedRun):
    async def run_clerk(self, clerk: Agent[Any], task: str) -> Any:
        runner = InterlockRunner(self.client, CLERK, **self.adapter_options)
        return await runner.run(clerk, task, options={"id": uuid.uuid4().hex})


class StreamedOwnRunner(OwnRunner, StreamedOpenAIAgents):
    pass


class PlainAgent(Team, LangChain):
    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.agent = LEAD

    def image(self, url: str) -> object:
        return [{"type": "image_url", "image_url": {"url": url}}]

    def tools(self) -> list[Callable[..., object]]:
        return self.working_tools()

    def build(self) -> Any:
        fixed = self.make_clerk(INSTRUCTIONS)

        def arguments(task: str) -> tuple[Any, dict[str, Any], Any]:
            clerk = self.make_clerk(self.made_prompt) if self.made_prompt else fixed
            return clerk, {"messages": self.brief(task)}, self.clerks_config()

        def delegate(input: str) -> str:
            clerk, *given = arguments(input)
            return clerk.invoke(*given)["messages"][-1].text

        async def adelegate(input: str) -> str:
            clerk, *given = arguments(input)
            return (await clerk.ainvoke(*given))["messages"][-1].text

        self.more_tools = [StructuredTool.from_function(delegate, adelegate, name, "Delegates.") for name in DELEGATING]
        return super().build()

    def make_clerk(self, prompt: str, **options: Any) -> Any:
        clerk = Vendor(script=self.clerk)
        return create_agent(clerk, self.tools(), system_prompt=prompt, name=self.clerks_name, **options)

    def clerks_config(self) -> dict[str, Any] | None:
        return None


class AsyncPlainAgent(PlainAgent, AsyncLangChain):
    pass


class PlainGraph(PlainAgent, LangGraph):
    def make_clerk(self, prompt: str) -> Any:
        clerk, graph = Vendor(script=self.clerk), StateGraph(MessagesState)
        graph.add_node("model", lambda state: {"messages": clerk.invoke(state["messages"])})
        graph.add_node("tools", ToolNode(self.tools()))
        graph.add_edge(START, "model").add_conditional_edges("model", tools_condition).add_edge("tools", "model")
        return graph.compile(name=self.clerks_name)


class OwnGuard(PlainAgent):
    def make_clerk(self, prompt: str, **options: Any) -> Any:
        guard = InterlockMiddleware(self.client, CLERK, **self.adapter_options)
        return super().make_clerk(prompt, middleware=[guard], **options)


class OwnThread(OwnGuard):
    """The clerk is built and invoked as a lone agent is."""

    def clerks_config(self) -> dict[str, Any]:
        return {"configurable": {"thread_id": uuid.uuid4().hex}}


class OwnCheckpointer(OwnThread, AsyncLangChain):
    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.clerks_store = InMemorySaver()

    def make_clerk(self, prompt: str) -> Any:
        return super().make_clerk(prompt, checkpointer=self.clerks_store)


UNGUARDED = [AgentAsTool, NestedRun, PlainAgent, AsyncPlainAgent, PlainGraph]
GUARDED = [OwnRunner, StreamedOwnRunner, OwnGuard, OwnThread, OwnCheckpointer]
