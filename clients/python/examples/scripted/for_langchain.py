from collections.abc import Sequence
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.runnables import Runnable


class Model(BaseChatModel):
    model: str = "scripted"
    script: Any

    @property
    def _llm_type(self) -> str:
        return "scripted"

    def bind_tools(self, tools: Sequence[Any], **_: object) -> Runnable[Any, AIMessage]:
        return self.bind(offered=[tool.name for tool in tools])

    def _generate(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: object = None,
        offered: Sequence[str] = (),
        **_: object,
    ) -> ChatResult:
        text, calls = self.script.next(list(offered), [m.content for m in messages if m.type == "tool"])
        message = AIMessage(
            text,
            tool_calls=[{"name": name, "args": arguments, "id": call_id} for name, arguments, call_id in calls],
            usage_metadata={"input_tokens": 50, "output_tokens": 10, "total_tokens": 60},
            response_metadata={"model_provider": "local", "model_name": "scripted-1"},
        )
        return ChatResult(generations=[ChatGeneration(message=message)])
