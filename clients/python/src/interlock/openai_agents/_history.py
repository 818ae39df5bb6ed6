"""The conversation as rules read it."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from interlock._errors import feedback
from interlock._words import Words
from interlock.openai_agents._items import Item, as_dict, parsed, parts_of, text_in

# What a model gets in place of a screenshot that it may not have: one white pixel.
BLANK_SCREEN = (
    "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGP4DwABAQEAsTj2FAAAAABJRU5ErkJggg=="
)


@dataclass
class Log:
    """All that one run has read and done, as items of the Responses API.

    It only grows, so a filter that trims the model's input hides nothing from the rules.
    """

    prompt: list[Item] = field(default_factory=list)
    items: list[Item] = field(default_factory=list)
    # Where the model's latest turn begins in `items`.
    turn: int = 0
    # How many of the SDK's items it holds, by their keys.
    counts: dict[str, int] = field(default_factory=dict)
    # The role in which a message counts, by its key. Any other in the user's or the system's role is untrusted.
    roles: dict[str, str] = field(default_factory=dict)
    # The results of handoffs, which hold only an agent's name.
    transfers: list[str] = field(default_factory=list)
    # Why a computer call got a blank screen, by the call's ID.
    blanked: dict[str, str] = field(default_factory=dict)

    def attribute(self, message: Item) -> None:
        self.roles[key(message)] = message["role"]

    def expect_transfer(self, agent: str) -> None:
        if (text := json.dumps({"assistant": agent})) not in self.transfers:
            self.transfers.append(text)

    def catch_up(self, model_input: Iterable[Any]) -> None:
        """Adds the items that it does not hold yet."""
        counts: Counter[str] = Counter()
        for item in map(as_dict, model_input):
            name = key(item)
            counts[name] += 1
            if counts[name] > self.counts.get(name, 0):
                self.add(item)

    def begin_turn(self) -> None:
        self.turn = len(self.items)

    def add(self, item: Any) -> None:
        item = as_dict(item)
        name = key(item)
        self.counts[name] = self.counts.get(name, 0) + 1
        if item.get("role") in ("user", "system", "developer"):
            is_attributed = self.roles.get(name) == item["role"]
            self.items.append(item if is_attributed else untrusted(text_in(item.get("content"))))
        elif item.get("type") != "reasoning":
            self.items.append(self._as_proposed(item))

    def outside(self) -> list[Item]:
        """Returns the items with outside text that no report of a call tells the server of."""
        return [item for item in [*self.prompt, *self.items] if _is_attachment(item)]

    def words(self) -> Words:
        """Returns the text of its messages, of its calls' arguments and of their results."""
        words = Words()
        for item in [*self.prompt, *self.items]:
            arguments = item.get("arguments")
            words.add(parsed(arguments) if isinstance(arguments, str) else item.get("input"), item.get("output"))
            words.add(text_in(item.get("content")) if "role" in item else None)
        return words

    def has_results(self) -> bool:
        """Whether its model has read anything but messages."""
        return any("role" not in item for item in self.items)

    def _as_proposed(self, item: Item) -> Item:
        """Gives a call the arguments that the policy was asked about, and a result the text that was reported."""
        match item.get("type"):
            case "computer_call":
                return {"type": "computer_call", "call_id": item.get("call_id"), "action": computer_arguments(item)}
            case "computer_call_output" if item.get("output", {}).get("image_url") == BLANK_SCREEN:
                return _result(item, self.blanked.get(item["call_id"], feedback(None)))
            case "computer_call_output":
                return {**item, "output": {"type": "computer_screenshot"}}  # The server does not read pictures.
            case "shell_call_output" if told := _feedback_in(item.get("output")):
                return {**_result(item, told), "is_error": True}
            case "function_call_output" if item.get("output") in self.transfers:
                return _result(item, "")
        return item


def key(item: Item) -> str:
    """Tells an item from others, in whichever form the SDK holds it."""
    identity: object = item
    if "role" in item:
        identity = item["role"], text_in(item.get("content"))
    elif known_by := item.get("call_id") or item.get("id"):
        identity = item.get("type"), known_by
    return hashlib.blake2b(json.dumps(identity, default=str).encode(), digest_size=16).hexdigest()


def untrusted(text: str) -> Item:
    """A transcript can mark text as untrusted only by making it an attachment."""
    return {"role": "user", "content": [{"type": "input_file", "content": text}]}


def computer_arguments(call: Item) -> Item:
    return {"actions": call.get("actions") or [action for action in [call.get("action")] if action]}


def _is_attachment(item: Item) -> bool:
    if item.get("role") in ("user", "system", "developer"):
        return any("text" not in part for part in parts_of(item.get("content")))
    return item.get("type") in ("compaction", "item_reference")


def _result(item: Item, text: str) -> Item:
    return {"type": "function_call_output", "call_id": item.get("call_id"), "output": text}


def _feedback_in(commands: object) -> str | None:
    """Takes feedback out of a shell call's output, so that the server knows it for its own."""
    match commands:
        case [{"stdout": "", "stderr": str(text)}]:
            told = parsed(text)
            return text if isinstance(told, dict) and told.get("blocked_by") == "interlock" else None
    return None
