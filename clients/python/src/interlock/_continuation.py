"""The part of a history that the server does not have yet."""

import dataclasses
import hashlib
import threading
from collections import OrderedDict
from collections.abc import Sequence

from interlock._history import History
from interlock._media import without_media
from interlock.v1 import history_pb2 as pb

_SHORTEST = 8 << 10  # The size from which a history is worth continuing.
_MOST_DROPPED = 15  # Bounds the messages at the end of a history that the next may lack.
_MOST_SESSIONS = 4096
_SPACE = " \t\r\n"


@dataclasses.dataclass(frozen=True)
class Sent:
    """What is kept of a history that the server has."""

    format: int
    length: int
    """Counts its messages, or the characters of its transcript before the closing bracket."""
    digests: Sequence[bytes]
    """That of the whole, and for messages then those of each shorter start."""
    id: str = ""


class SentHistories:
    """The latest of each session that the server has named."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._by_session: OrderedDict[tuple[str, str], Sent] = OrderedDict()

    def get(self, who: pb.SessionHistory) -> Sent | None:
        with self._lock:
            return self._by_session.get((who.agent, who.session_id))

    def put(self, who: pb.SessionHistory, sent: Sent) -> None:
        with self._lock:
            self._by_session[who.agent, who.session_id] = sent
            self._by_session.move_to_end((who.agent, who.session_id))
            if len(self._by_session) > _MOST_SESSIONS:
                self._by_session.popitem(last=False)


class Plan:
    """The ways to send one history.

    `short` is None unless it continues the earlier one. `next` is to be kept, with the ID in the reply.
    """

    def __init__(self, who: pb.SessionHistory, history: History, earlier: Sent | None) -> None:
        self._who, self._history = who, history
        self.short: pb.SessionHistory | None = None
        self.next: Sent | None = None
        if isinstance(history, pb.Transcript):
            self._plan_transcript(history, earlier)
        else:
            self._plan_messages(history, earlier)

    def whole(self) -> pb.SessionHistory:
        """Returns the history with nothing left out but its media."""
        in_task = self._who.task_id or self._who.HasField("parent")
        # A server that knows nothing of tasks refuses even an empty one.
        return self._with(pb.Earlier() if in_task else None, self._history)

    def _with(self, earlier: pb.Earlier | None, rest: History) -> pb.SessionHistory:
        history = pb.SessionHistory()
        history.CopyFrom(self._who)
        if earlier is not None:
            history.messages.add(earlier=earlier)
        if isinstance(rest, pb.Transcript):
            history.transcript.format, history.transcript.json = rest.format, without_media(rest.json)
        else:
            history.messages.extend(rest)
        return history

    def _plan_messages(self, messages: Sequence[pb.Message], earlier: Sent | None) -> None:
        if sum(message.ByteSize() for message in messages) < _SHORTEST:
            return
        starts = [b""]  # The digest of no messages, of the first, of the first two, and so on.
        for message in messages:
            starts.append(_digest(starts[-1] + message.SerializeToString(deterministic=True)))
        self.next = Sent(pb.FORMAT_UNSPECIFIED, len(messages), starts[:0:-1][: _MOST_DROPPED + 1])
        if earlier is None or earlier.format != pb.FORMAT_UNSPECIFIED:
            return
        for drop, wanted in enumerate(earlier.digests):
            kept = earlier.length - drop
            if kept < len(starts) and starts[kept] == wanted:
                self.short = self._with(pb.Earlier(history_id=earlier.id, drop=drop), messages[kept:])
                return

    def _plan_transcript(self, transcript: pb.Transcript, earlier: Sent | None) -> None:
        """Compares text. What was a whole array once its bracket is added must end between two items."""
        text = transcript.json.rstrip(_SPACE)
        items = text[:-1].rstrip(_SPACE)
        if not text.endswith("]") or len(items) < _SHORTEST:
            return
        self.next = Sent(transcript.format, len(items), [_digest(items.encode())])
        if earlier is None or earlier.format != transcript.format:
            return
        rest = items[earlier.length :].lstrip(_SPACE)
        follows = not rest or (rest.startswith(",") and len(rest) > 1)
        if follows and _digest(items[: earlier.length].encode()) in earlier.digests:
            more = pb.Transcript(format=transcript.format, json=f"[{rest[1:]}]")
            self.short = self._with(pb.Earlier(history_id=earlier.id), more)


def _digest(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()[:16]
