"""Interlock for the OpenAI Agents SDK."""

from interlock.openai_agents._pause import approval
from interlock.openai_agents._runner import InterlockRunner
from interlock.openai_agents._seams import install

__all__ = ["InterlockRunner", "approval"]

install()
