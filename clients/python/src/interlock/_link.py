"""Requests, with their deadlines and retries."""

import itertools
import time
from dataclasses import dataclass, field
from typing import TypeVar

import grpc
from google.protobuf.duration_pb2 import Duration

from interlock._continuation import SentHistories
from interlock._errors import InterlockError, from_rpc
from interlock._io import IO, pause
from interlock.v1 import approval_pb2 as pb
from interlock.v1.approval_pb2_grpc import ApprovalServiceStub
from interlock.v1.decision_pb2_grpc import DecisionServiceStub

Q = TypeVar("Q")
R = TypeVar("R")

_LONGEST_HOLD = 30.0  # Keeps a waiting request within what proxies leave open.


def duration(seconds: float) -> Duration:
    return Duration(seconds=int(seconds), nanos=int(seconds % 1 * 1e9))


@dataclass(frozen=True)
class Link:
    server: str
    timeout: float
    attempts: int
    decisions: DecisionServiceStub
    approvals: ApprovalServiceStub
    io: IO
    sent: SentHistories = field(default_factory=SentHistories)

    async def send(
        self, method: "grpc.UnaryUnaryMultiCallable[Q, R]", request: Q, *, held: float = 0, repeat: bool = True
    ) -> R:
        """Makes a request, which the server may hold for `held` seconds."""
        deadline = time.monotonic() + self.timeout + held
        attempts = self.attempts if repeat else 1
        for attempt in itertools.count(1):
            try:
                reply: R = await self.io.rpc(method, request, deadline - time.monotonic())
                break
            except grpc.RpcError as failure:
                wait = pause(attempt)
                hopeless = failure.code() != grpc.StatusCode.UNAVAILABLE or time.monotonic() + wait >= deadline
                if hopeless or attempt >= attempts:
                    raise from_rpc(failure, self.server, late=time.monotonic() >= deadline) from None
            await self.io.sleep(wait)
        return reply

    async def wait_for_approval(self, approval_id: str, wait: float) -> pb.Approval:
        until = time.monotonic() + wait
        while True:
            hold = max(0, min(until - time.monotonic(), _LONGEST_HOLD))
            request = pb.GetApprovalRequest(approval_id=approval_id, wait=duration(hold))
            try:
                approval = (await self.send(self.approvals.GetApproval, request, held=hold)).approval
            except InterlockError as error:
                if not error.retryable or time.monotonic() >= until:
                    raise
                await self.io.sleep(pause(1))
                continue
            if approval.status != pb.APPROVAL_STATUS_PENDING or time.monotonic() >= until:
                return approval
