import asyncio
from collections.abc import Iterator, Sequence
from typing import Any

from langchain.agents import create_agent
from langchain.agents.middleware import AgentMiddleware
from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult
from langchain_core.runnables import RunnableLambda
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command

from hosts import PROMPT, Host, Reply
from interlock.langchain import InterlockMiddleware, send_tool_calls
from scripted.for_langchain import Model

Graph = CompiledStateGraph[Any, Any, Any, Any]


class Vendor(Model):
    """It also takes tools as dicts, streams word by word, and takes a whole AIMessage or an exception as a turn."""

    def bind_tools(self, tools: Sequence[Any], **_: object) -> Any:
        names = [t.get("name", t) if isinstance(t, dict) else getattr(t, "name", t) for t in tools]
        return self.bind(offered=names, tools=[t for t in tools if isinstance(t, dict)])

    def _generate(self, messages: list[BaseMessage], *_: object, **options: Any) -> ChatResult:
        self.script.asked = messages
        if isinstance(self.script.turns[0], Exception):
            raise self.script.turns.pop(0)
        if isinstance(self.script.turns[0], AIMessage):
            return ChatResult(generations=[ChatGeneration(message=self.script.turns.pop(0).model_copy(deep=True))])
        return super()._generate(messages, **options)

    def _stream(self, messages: list[BaseMessage], *_: object, **options: Any) -> Iterator[Any]:
        whole = self._generate(messages, **options).generations[0].message
        *first, last = whole.content.split(" ") if isinstance(whole.content, str) else [whole.content]
        for word in first:
            yield ChatGenerationChunk(message=AIMessageChunk(f"{word} "))
            getattr(self.script, "after_token", lambda: None)()
        fields = ("tool_calls", "usage_metadata", "response_metadata", "additional_kwargs")
        yield ChatGenerationChunk(message=AIMessageChunk(last, **{name: getattr(whole, name) for name in fields}))


class LangChain(Host):
    """`middleware` stands before the guard, and `later` after it."""

    reported_model = ("local", "scripted", "scripted-1")

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.store = InMemorySaver()
        self.agent = "shop"
        self.middleware, self.later = [], []
        self.more_tools = []
        self.model_options, self.agent_options = {}, {}

    @property
    def config(self) -> dict[str, Any]:
        return {"configurable": {"thread_id": self.session_id}}

    def guard(self) -> InterlockMiddleware:
        options = {"options": lambda run: run.context or {}, **self.adapter_options}
        return InterlockMiddleware(self.client, self.agent, **options)

    def model(self) -> Vendor:
        return Vendor(script=self.script, **self.model_options)

    def build(self) -> Graph:
        return create_agent(
            self.model(),
            [*self.tools(), *self.more_tools],
            system_prompt=PROMPT,
            middleware=[*self.middleware, self.guard(), *self.later],
            checkpointer=self.store,
            **self.agent_options,
        )

    def place(self, where: str, *middleware: object) -> None:
        (self.middleware if where == "before" else self.later).extend(middleware)

    def stream(self, text: str, **options: Any) -> Iterator[Any]:
        return self.build().stream({"messages": [text]}, self.config, context=self.who, **options)

    def invoke(self, graph: Graph, given: object) -> dict[str, Any]:
        return graph.invoke(given, self.config, context=self.who)

    def start(self, graph: Graph, text: str) -> Reply:
        return self.reply(self.invoke(graph, {"messages": [text]}))

    def go_on(self, graph: Graph, approve: bool, note: str) -> Reply:
        answers = {i.id: {**i.value, "approve": approve, "note": note} for i in self.interrupts}
        return self.reply(self.invoke(graph, Command(resume=answers)))

    def reply(self, state: dict[str, Any]) -> Reply:
        self.interrupts = state.get("__interrupt__", [])
        return Reply(None if self.interrupts else state["messages"][-1].text, [i.value for i in self.interrupts])


class LangGraph(LangChain):
    router = staticmethod(send_tool_calls)

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.node_options = {}

    def build(self) -> Graph:
        guard, tools = self.guard(), [*map(tool, self.tools()), *self.more_tools]
        model = guard.bind_tools(self.model(), tools)
        runnable = [t for t in tools if not isinstance(t, dict | type)]
        graph = StateGraph(MessagesState)
        graph.add_node("model", RunnableLambda(lambda s: s["messages"]) | model | (lambda m: {"messages": m}))
        graph.add_node("tools", guard.tool_node(runnable, system_prompt=PROMPT), **self.node_options)
        graph.add_edge(START, "model").add_conditional_edges("model", self.router).add_edge("tools", "model")
        return graph.compile(self.store, **self.agent_options)


class AsyncLangChain(LangChain):
    def invoke(self, graph: Graph, given: object) -> dict[str, Any]:
        return asyncio.run(graph.ainvoke(given, self.config, context=self.who))

    def stream(self, text: str, **options: Any) -> Iterator[Any]:
        async def collect() -> list[Any]:
            parts = self.build().astream({"messages": [text]}, self.config, context=self.who, **options)
            return [part async for part in parts]

        return iter(asyncio.run(collect()))


class AsyncLangGraph(AsyncLangChain, LangGraph):
    pass


AGENTS = [LangChain, AsyncLangChain]
HOSTS = [*AGENTS, LangGraph, AsyncLangGraph]


class Around(AgentMiddleware):
    """A user's middleware, blocking and async. `before` returns the request to pass on, or else the answer."""

    def __init__(self, before: Any = lambda request: request, after: Any = lambda output: output) -> None:
        self.before, self.after = before, after

    def wrap(self, request: Any, handler: Any) -> Any:
        passed = self.before(request)
        return self.after(handler(passed)) if isinstance(passed, type(request)) else passed

    async def awrap(self, request: Any, handler: Any) -> Any:
        passed = self.before(request)
        return self.after(await handler(passed)) if isinstance(passed, type(request)) else passed


class AroundTool(Around):
    wrap_tool_call, awrap_tool_call = Around.wrap, Around.awrap


class AroundModel(Around):
    wrap_model_call, awrap_model_call = Around.wrap, Around.awrap
