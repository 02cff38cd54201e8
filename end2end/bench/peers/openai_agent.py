"""An agent loop on OpenAI's client. Run by itself, it stores nothing."""

import json
from collections.abc import Callable
from typing import Any

from openai import OpenAI

from driver import MODEL, read_file, serve

Message = dict[str, Any]

READ_FILE = {
    "name": read_file.__name__,
    "description": read_file.__doc__,
    "parameters": {"type": "object", "required": ["path"], "properties": {"path": {"type": "string"}}},
}

client = OpenAI()


def ask_model(transcript: list[Message]) -> Message:
    tools = [{"type": "function", "function": READ_FILE}]
    completion = client.chat.completions.create(model=MODEL, messages=transcript, tools=tools)
    turn: Message = completion.choices[0].message.to_dict()
    return turn


def converse(prompt: str, ask: Callable[[list[Message]], Message], read: Callable[[str], str]) -> None:
    transcript: list[Message] = [{"role": "user", "content": prompt}]
    while True:
        turn = ask(transcript)
        if not turn.get("tool_calls"):
            return
        transcript.append(turn)
        for call in turn["tool_calls"]:
            path = json.loads(call["function"]["arguments"])["path"]
            transcript.append({"role": "tool", "tool_call_id": call["id"], "content": read(path)})


if __name__ == "__main__":
    serve(lambda prompt: converse(prompt, ask_model, read_file))
