"""Which model a run asks."""

from agents import Model, OpenAIChatCompletionsModel, OpenAIResponsesModel
from agents.models import get_default_model


def identify(model: str | Model | None) -> tuple[str | None, str | None]:
    """Returns the provider and the model's name. The server tells a missing provider from a prefix of the name."""
    if not isinstance(model, Model):
        name = model or get_default_model()
        return None if "/" in name else "openai", name
    is_openai = isinstance(model, OpenAIResponsesModel | OpenAIChatCompletionsModel)
    own_name = getattr(model, "model", None)
    return "openai" if is_openai else None, own_name if isinstance(own_name, str) else None
