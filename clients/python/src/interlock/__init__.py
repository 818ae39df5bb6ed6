"""The Python client of Interlock, which decides whether an AI agent's tool call may run."""

from interlock._blocking import Client, Session
from interlock._client import AsyncClient
from interlock._decision import Call, Decision
from interlock._errors import InterlockError, UnguardedToolError, feedback
from interlock._history import History, anthropic, gemini, openai_chat, openai_responses
from interlock._identity import Principal, SessionName, SessionOptions
from interlock._session import AsyncSession
from interlock._tool import Result, Tool, ToolError

__all__ = [
    "AsyncClient",
    "AsyncSession",
    "Call",
    "Client",
    "Decision",
    "History",
    "InterlockError",
    "Principal",
    "Result",
    "Session",
    "SessionName",
    "SessionOptions",
    "Tool",
    "ToolError",
    "UnguardedToolError",
    "anthropic",
    "feedback",
    "gemini",
    "openai_chat",
    "openai_responses",
]
