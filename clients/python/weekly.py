"""Have a model write the weekly report, with kidglove's tools over MCP.

Usage: python weekly.py FOLDER, or with KIDGLOVE_URL set, python weekly.py
"""

import asyncio
import json
import os
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from mcp.types import TextContent
from openai import AsyncOpenAI
from openai.types.chat import ChatCompletionFunctionToolParam

JOB = "把这 3 份日报合并成一份周报,存到 reports/week.md,再导出一份 Word"
MAX_STEPS = 50
# Without this, a model may describe a picture that it never saw.
NO_IMAGE = "[The image is not passed on, so you cannot see it.]"


@asynccontextmanager
async def connect(folder: str | None) -> AsyncIterator[Client]:
    """Start kidglove in folder, or without one reach the server at KIDGLOVE_URL."""
    if folder:
        server = StdioServerParameters(
            command=os.getenv("KIDGLOVE", "kidglove"),
            args=["mcp", "-C", folder],
            # The SDK passes on only a few variables, such as PATH.
            env={k: v for k, v in os.environ.items() if k.startswith("KIDGLOVE_")},
        )
        async with Client(server) as client:
            yield client
        return
    async with (
        httpx2.AsyncClient(
            headers={"Authorization": f"Bearer {os.getenv('KIDGLOVE_TOKEN')}"},
            timeout=httpx2.Timeout(30, read=None),  # a command has its own timeout
        ) as http,
        Client(streamable_http_client(os.environ["KIDGLOVE_URL"], http_client=http)) as client,
    ):
        yield client


async def call(kidglove: Client, name: str, arguments: str) -> str:
    """Return a tool's text. A failure is text too, so that the model can mend its call."""
    try:
        parsed = json.loads(arguments or "{}")
    except ValueError as error:
        return f"The arguments are not JSON: {error}"
    if not isinstance(parsed, dict):
        return "The arguments must be a JSON object."
    result = await kidglove.call_tool(name, parsed)
    return "\n".join(part.text if isinstance(part, TextContent) else NO_IMAGE for part in result.content)


async def run(folder: str | None) -> str:
    model = AsyncOpenAI(base_url=os.getenv("MODEL_URL", "https://api.deepseek.com"), api_key=os.environ["MODEL_KEY"])
    async with model, connect(folder) as kidglove:
        tools: list[ChatCompletionFunctionToolParam] = [
            {
                "type": "function",
                "function": {"name": t.name, "description": t.description or "", "parameters": t.input_schema},
            }
            for t in (await kidglove.list_tools()).tools
        ]
        messages: list[Any] = [{"role": "user", "content": JOB}]
        for _ in range(MAX_STEPS):
            completion = await model.chat.completions.create(
                model=os.getenv("MODEL_NAME", "deepseek-flash"), messages=messages, tools=tools
            )
            reply = completion.choices[0].message
            if not reply.tool_calls:
                return reply.content or ""
            messages.append(reply.to_dict())  # whole, since DeepSeek wants its reasoning back
            for request in reply.tool_calls:
                if request.type == "function":
                    text = await call(kidglove, request.function.name, request.function.arguments)
                    messages.append({"role": "tool", "tool_call_id": request.id, "content": text})
    sys.exit(f"The model had not finished after {MAX_STEPS} steps.")


if __name__ == "__main__":
    folder = sys.argv[1] if len(sys.argv) > 1 else None
    if not folder and not os.getenv("KIDGLOVE_URL"):
        sys.exit(__doc__)
    if not os.getenv("MODEL_KEY"):
        sys.exit("Set MODEL_KEY to your provider's API key.")
    print(asyncio.run(run(folder)))
