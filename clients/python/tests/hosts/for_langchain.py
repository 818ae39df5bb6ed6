import asyncio
from typing import Any

from langchain.agents import create_agent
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


class LangChain(Host):
    reported_model = ("local", "scripted", "scripted-1")

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.store = InMemorySaver()
        self.middleware = []

    @property
    def config(self) -> dict[str, Any]:
        return {"configurable": {"thread_id": self.session_id}}

    def guard(self) -> InterlockMiddleware:
        return InterlockMiddleware(self.client, "shop", options=lambda run: run.context or {}, **self.adapter_options)

    def build(self) -> Graph:
        model, middleware = Model(script=self.script), [*self.middleware, self.guard()]
        return create_agent(model, self.tools(), system_prompt=PROMPT, middleware=middleware, checkpointer=self.store)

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

    def build(self) -> Graph:
        guard, tools = self.guard(), [tool(function) for function in self.tools()]
        model = guard.bind_tools(Model(script=self.script), tools)
        graph = StateGraph(MessagesState)
        graph.add_node("model", RunnableLambda(lambda s: s["messages"]) | model | (lambda m: {"messages": m}))
        graph.add_node("tools", guard.tool_node(tools, system_prompt=PROMPT))
        graph.add_edge(START, "model").add_conditional_edges("model", self.router).add_edge("tools", "model")
        return graph.compile(self.store)


class AsyncLangChain(LangChain):
    def invoke(self, graph: Graph, given: object) -> dict[str, Any]:
        return asyncio.run(graph.ainvoke(given, self.config, context=self.who))


class AsyncLangGraph(AsyncLangChain, LangGraph):
    pass
