"""Thoughts that the guards keep from the user, and that a vendor has signed and wants back as they were."""

from google.adk.models.llm_request import LlmRequest
from google.genai import types

from interlock._guard import Recent

WITHHELD = "[This thought is not shown.]"


class Thoughts:
    def __init__(self, kept: Recent, session_id: str) -> None:
        self._kept = kept
        self._session_id = session_id

    def withhold(self, parts: list[types.Part]) -> list[types.Part]:
        """Returns a turn's parts without the text of its thoughts, which stays in this process alone."""
        if (key := self._key(parts)) and not _is_withheld(parts):
            self._kept.put(key, [part for part in parts if part.thought])
        return [part.model_copy(update={"text": WITHHELD}) if part.thought and part.text else part for part in parts]

    def restore(self, request: LlmRequest) -> None:
        """Puts thoughts back, or else leaves them out, since a vendor refuses a signature over other text."""
        for content in request.contents:
            parts = content.parts or []
            if _is_withheld(parts):
                thoughts = self._kept.get(self._key(parts)) or []
                content.parts = [*thoughts, *(part for part in parts if not part.thought and part.text != WITHHELD)]
        request.contents = [content for content in request.contents if content.parts]

    def _key(self, parts: list[types.Part]) -> tuple[str, bytes] | None:
        return next(((self._session_id, part.thought_signature) for part in parts if part.thought_signature), None)


def _is_withheld(parts: list[types.Part]) -> bool:
    return any(part.text == WITHHELD for part in parts)
