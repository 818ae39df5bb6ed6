"""What happens around each request to a model."""

import contextlib
import time
from collections.abc import AsyncGenerator, Awaitable, Callable
from typing import Any

from agents import Model, ModelResponse, OpenAIChatCompletionsModel, OpenAIResponsesModel, UserError
from agents.models import get_default_model
from openai.types.responses import Response

from interlock._guard import ModelCall
from interlock.openai_agents._answer import check_response, with_reasoning_restored
from interlock.openai_agents._authors import take_prompt
from interlock.openai_agents._computer import explanations
from interlock.openai_agents._run import Run
from interlock.openai_agents._stream import checked_stream


async def get_response(run: Run, ask: Callable[..., Awaitable[ModelResponse]], **options: Any) -> ModelResponse:
    call = _prepare(run)
    response = await ask(**options)
    await run.guard.count(call, None, response.usage.input_tokens, response.usage.output_tokens)
    await check_response(run, response.output)
    return response


async def stream_response(
    run: Run, ask: Callable[..., AsyncGenerator[Any, None]], **options: Any
) -> AsyncGenerator[Any, None]:
    may_stream = not run.checks_text or await run.guard.may_stream()
    call = _prepare(run)

    async def check(response: Response) -> None:
        usage = response.usage
        await run.guard.count(call, None, usage.input_tokens if usage else 0, usage.output_tokens if usage else 0)
        await check_response(run, response.output, may_stream)

    async with contextlib.aclosing(checked_stream(ask(**options), may_stream, check)) as events:
        async for event in events:
            yield event


def _prepare(run: Run) -> ModelCall:
    """Logs the request as filters and hooks have left it, and adds what only the model is to read."""
    request = run.request
    if request is None:
        raise UserError("Interlock was not shown the request to the model")
    take_prompt(run, request.agent, request.prompt)
    run.log.catch_up(request.input)
    request.input[:] = [*(with_reasoning_restored(run, item) for item in request.input), *explanations(run.log)]
    return ModelCall(time.monotonic(), *_identify(run.setting("model") or request.agent.model))


def _identify(model: str | Model | None) -> tuple[str | None, str | None]:
    """Returns the provider and the model's name. The server tells a missing provider from a prefix of the name."""
    if not isinstance(model, Model):
        name = model or get_default_model()
        return None if "/" in name else "openai", name
    is_openai = isinstance(model, OpenAIResponsesModel | OpenAIChatCompletionsModel)
    own_name = getattr(model, "model", None)
    return "openai" if is_openai else None, own_name if isinstance(own_name, str) else None
