"""What happens around each request to a model."""

import contextlib
import time
from collections.abc import AsyncGenerator, Awaitable, Callable
from typing import Any

from agents import Model, ModelResponse, OpenAIChatCompletionsModel, OpenAIResponsesModel, Usage, UserError
from agents.models import get_default_model
from openai.types.responses import Response, ResponseUsage

from interlock._guard import ModelCall
from interlock.openai_agents._answer import check_response, with_reasoning_restored
from interlock.openai_agents._authors import take_live_input, take_prompt
from interlock.openai_agents._computer import explanations
from interlock.openai_agents._run import Request, Run
from interlock.openai_agents._stream import checked_stream


async def get_response(run: Run, ask: Callable[..., Awaitable[ModelResponse]], **options: Any) -> ModelResponse:
    call = await _prepare(run)
    response = await ask(**options)
    await _count(run, call, response.usage)
    await check_response(run, response.output)
    return response


async def stream_response(
    run: Run, ask: Callable[..., AsyncGenerator[Any, None]], **options: Any
) -> AsyncGenerator[Any, None]:
    may_stream = not run.checks_text or await run.guard.may_stream()
    call = await _prepare(run)

    async def check(response: Response) -> None:
        await _count(run, call, response.usage)
        await check_response(run, response.output, may_stream)

    async with contextlib.aclosing(checked_stream(ask(**options), may_stream, check)) as events:
        async for event in events:
            yield event


def for_the_model(run: Run, items: list[Any]) -> list[Any]:
    """Returns a request's input with what only the model is to read, unless it has that already."""
    told = [message for message in explanations(run.log) if message not in items]
    return [*(with_reasoning_restored(run, item) for item in items), *told]


async def _prepare(run: Run) -> ModelCall | None:
    """Returns None if no hook was shown the request, as when the user has interrupted it and it will not be sent."""
    request, run.request = run.request, None
    if request is None:
        return None
    await _take_in(run, request)
    request.input[:] = for_the_model(run, request.input)
    return ModelCall(time.monotonic(), *_identify(run.setting("model") or request.agent.model))


async def _take_in(run: Run, request: Request) -> None:
    """Logs the request as filters and hooks have left it. Raises unless the server then holds its taint."""
    take_prompt(run, request.agent, request.prompt)
    take_live_input(run)
    run.log.catch_up(request.input)
    if run.caller:  # What a sub-agent has read goes with each of its calls, and with its answer.
        return
    outside = run.log.outside()
    if outside and outside != run.committed:
        await run.guard.read("model_context", run.history())
        run.committed = outside


async def _count(run: Run, call: ModelCall | None, usage: Usage | ResponseUsage | None) -> None:
    if call is None:
        raise UserError("Interlock was not shown the request to the model")
    await run.guard.count(call, None, usage.input_tokens if usage else 0, usage.output_tokens if usage else 0)


def _identify(model: str | Model | None) -> tuple[str | None, str | None]:
    """Returns the provider and the model's name. The server tells a missing provider from a prefix of the name."""
    if not isinstance(model, Model):
        name = model or get_default_model()
        return None if "/" in name else "openai", name
    is_openai = isinstance(model, OpenAIResponsesModel | OpenAIChatCompletionsModel)
    own_name = getattr(model, "model", None)
    return "openai" if is_openai else None, own_name if isinstance(own_name, str) else None
