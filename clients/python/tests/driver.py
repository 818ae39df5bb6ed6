"""The driver of ../../conformance. Its argument is `sync` or `async`."""

import asyncio
import inspect
import json
import os
import statistics
import sys
import time
from typing import Any

import grpc
from google.protobuf.json_format import ParseDict
from opentelemetry import trace

import interlock
from interlock._transport import is_loopback
from interlock.v1 import approval_pb2, decision_pb2, decision_pb2_grpc, history_pb2

Json = dict[str, Any]

IS_ASYNC = sys.argv[1] == "async"


async def done(value: Any) -> Any:
    return await value if inspect.isawaitable(value) else value


def keywords(fields: Json, *names: str) -> Json:
    return {key.removesuffix("_seconds"): value for key, value in fields.items() if not names or key in names}


def history(given: Json) -> interlock.History:
    if "format" in given:
        return getattr(interlock, given["format"])(given["items"])
    return [ParseDict(message, history_pb2.Message()) for message in given["messages"]]


def decided(*decisions: interlock.Decision) -> Json:
    fields = "allowed", "needs_approval", "reason", "feedback", "audit_id", "approval_id"
    return {
        "decisions": [
            {name: getattr(d, name) for name in fields} | {"constraints": [f.constraint_id for f in d.findings]}
            for d in decisions
        ]
    }


def word(enum: Any, value: Any) -> str:
    return enum.Name(value).rpartition("_")[2].lower()


def scripted(tool: Json, runs: list[str]) -> interlock.Tool:
    def step(arguments: Any) -> object:
        runs.append(tool["name"])
        match tool["steps"][min(runs.count(tool["name"]), len(tool["steps"])) - 1]:
            case {"echo": True}:
                return arguments
            case {"fail": failure}:
                raise interlock.ToolError(**keywords(failure))
            case {"crash": text}:
                raise RuntimeError(text)
            case {"hang": True}:
                return asyncio.sleep(60) if IS_ASYNC else time.sleep(60)
            case {"return": value}:
                return value

    async def async_step(**arguments: Any) -> object:
        return await done(step(arguments))

    return interlock.Tool(
        tool["name"],
        async_step if IS_ASYNC else lambda **arguments: step(arguments),
        fallback=scripted(tool["fallback"], runs) if "fallback" in tool else None,
        **keywords(tool, "timeout_seconds", "attempts"),
    )


def span(ids: dict[str, str] | None) -> trace.Span:
    if not ids:
        return trace.INVALID_SPAN
    sampled = trace.TraceFlags(trace.TraceFlags.SAMPLED)
    return trace.NonRecordingSpan(trace.SpanContext(int(ids["trace_id"], 16), int(ids["span_id"], 16), False, sampled))


async def bench(session: Any, r: Json) -> Json:
    channel = (grpc.aio if IS_ASYNC else grpc).insecure_channel(os.environ["INTERLOCK_SERVER"])
    key = [("authorization", f"Bearer {os.environ['INTERLOCK_KEY'].strip()}")]
    call, stub = r["call"], decision_pb2_grpc.DecisionServiceStub(channel)
    bare = decision_pb2.EvaluateRequest(
        proposal={"tool": call["tool"], "arguments": json.dumps(call["arguments"])},
        history={"agent": r["session"]["agent"], "session_id": session.id},
    )
    ways = {
        "client_micros": lambda: session.evaluate(call["tool"], call["arguments"]),
        "stub_micros": lambda: stub.Evaluate(bare, metadata=key),
    }
    times = {name: [] for name in ways}
    for _ in range(2 * r["count"]):
        for name, way in ways.items():
            start = time.perf_counter()
            await done(way())
            times[name].append((time.perf_counter() - start) * 1e6)
    await done(channel.close())
    return {name: statistics.median(taken[r["count"] :]) for name, taken in times.items()}


async def do(client: Any, r: Json) -> Json | None:
    who = dict(r["session"])
    who["principal"] = interlock.Principal(**who.get("principal", {}))
    if "parent" in who:
        who["parent"] = interlock.SessionName(**who["parent"])
    session = client.session(**who)
    options = keywords(r, "tokens_used", "wait_seconds", "request_id", "test_mode")
    if "history" in r:
        options["history"] = history(r["history"])
    call, text = interlock.Call(**{"tool": "", **r.get("call", {})}), r.get("text", "")
    for earlier in r.get("earlier", []):
        await done(client.session(**who).evaluate(call.tool, call.arguments, history=history(earlier)))
    match r["op"]:
        case "evaluate":
            return decided(await done(session.evaluate(call.tool, call.arguments, call_id=call.id, **options)))
        case "batch":
            return decided(*await done(session.evaluate_batch([interlock.Call(**c) for c in r["calls"]], **options)))
        case "tools":
            reply = await done(session.tools(r.get("format")))
            return {"names": [tool.name for tool in reply.tools], "text": reply.declarations}
        case "permitted":
            return {"names": await done(session.permitted(r["names"]))}
        case "check_output":
            reply = await done(session.check_output(text, **options))
            return {"verdict": word(decision_pb2.Verdict, reply.verdict), "text": reply.text}
        case "report_call":
            return await done(session.report_call(r["audit_id"], r["outcome"], text))
        case "report_model":
            return await done(session.report_model(**r["usage"]))
        case "end":
            return await done(session.end(r["state"]))
        case "wait":
            approval = await done(client.wait_for_approval(r["approval_id"], options.get("wait", 0)))
            return {"status": word(approval_pb2.ApprovalStatus, approval.status), "text": approval.note}
        case "resolve":
            approval = await done(client.resolve_approval(r["approval_id"], approve=r.get("approve", False), note=text))
            return {"status": word(approval_pb2.ApprovalStatus, approval.status)}
        case "run":
            runs = []
            result = await done(session.run(scripted(r["tool"], runs), call.arguments, call_id=call.id, **options))
            return {"ok": result.ok, "text": result.text, "runs": runs}
        case "loopback":
            return {"names": list(filter(is_loopback, r["names"]))}
        case "bench":
            return await bench(session, r)
    raise NotImplementedError(r["op"])


async def answer(request: Json) -> Json:
    try:
        client = (interlock.AsyncClient if IS_ASYNC else interlock.Client)(**keywords(request["client"]))
        with client, trace.use_span(span(request.get("span"))):
            return await do(client, request) or {}
    except (interlock.InterlockError, ValueError) as error:
        failure = {"message": str(error), "feedback": interlock.feedback(error)}
        if isinstance(error, interlock.InterlockError):
            failure |= {"code": error.code.value[0], "reason": error.reason}
        return {"error": failure}


for line in sys.stdin.buffer:
    print(json.dumps(asyncio.run(answer(json.loads(line)))), flush=True)
