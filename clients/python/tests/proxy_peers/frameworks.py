"""An agent in a framework with no adapter: frameworks.py FRAMEWORK MODEL PROMPT. It knows nothing of Interlock."""

import asyncio
import sys
from pathlib import Path


def touch(name: str) -> str:
    """Make an empty file."""
    Path(name).touch()
    return "{}"


def pydantic_ai(model, prompt):
    from pydantic_ai import Agent

    async def run():
        async def drain(_, events):
            async for _ in events:
                pass

        return (await Agent(model, tools=[touch]).run(prompt, event_stream_handler=drain)).output

    return asyncio.run(run())


def crewai(model, prompt):
    from crewai import Agent, Crew, Task
    from crewai.tools import tool

    agent = Agent(role="Clerk", goal="Make files.", backstory="Careful.", llm=model, tools=[tool("touch")(touch)])
    return Crew(agents=[agent], tasks=[Task(description=prompt, expected_output="A report.", agent=agent)]).kickoff()


if __name__ == "__main__":
    print({"pydantic-ai": pydantic_ai, "crewai": crewai}[sys.argv[1]](sys.argv[2], sys.argv[3]))
