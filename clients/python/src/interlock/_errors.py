"""Requests that got no answer."""

from collections.abc import Mapping
from typing import Any

import grpc
from google.rpc import error_details_pb2, status_pb2

from interlock._json import as_text
from interlock._transport import with_advice


class InterlockError(Exception):
    """A request that got no answer. The tool must not run.

    `reason` is the server's stable name for the cause, such as KEY_INVALID, if it gave one.
    """

    def __init__(self, message: str, code: grpc.StatusCode = grpc.StatusCode.UNKNOWN, reason: str = "") -> None:
        super().__init__(message)
        self.code = code
        self.reason = reason

    @property
    def retryable(self) -> bool:
        """Whether the same request may succeed later."""
        return self.code in (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.DEADLINE_EXCEEDED)


class UnguardedToolError(Exception):
    """An adapter cannot check some of a run's tools, so the run does not start. `tools` has their names."""

    def __init__(self, reasons: Mapping[str, str]) -> None:
        self.tools = sorted(reasons)
        listed = "; ".join(f"{name!r}: {reasons[name]}" for name in self.tools)
        super().__init__(f"Interlock cannot guard {listed}. To run these with no check, pass unguarded={self.tools!r}.")


def feedback(error: BaseException | None) -> str:
    """Returns the result for a model whose call could not be checked. It hides the cause, and does not taint."""
    told = {
        "blocked_by": "interlock",
        "error": "not_checked",
        "message": "The call did not run, because it could not be checked.",
        "retryable": isinstance(error, InterlockError) and error.retryable,
    }
    return as_text("the feedback", told)


def from_rpc(failure: grpc.RpcError, server: str, *, late: bool) -> InterlockError:
    code, details = failure.code(), failure.details() or ""
    # A server cancels a request at its deadline, and that can arrive before the client's own timer fires.
    if late and code == grpc.StatusCode.CANCELLED:
        code, details = grpc.StatusCode.DEADLINE_EXCEEDED, "Deadline Exceeded"
    info = error_details_pb2.ErrorInfo()
    trailers: Any = failure.trailing_metadata() or ()
    for detail in status_pb2.Status.FromString(dict(trailers).get("grpc-status-details-bin", b"")).details:
        detail.Unpack(info)
    error = InterlockError(details, code, info.reason)
    if error.retryable and not error.reason:
        error.args = (f"no answer from {server}: {with_advice(details)}",)
    return error
