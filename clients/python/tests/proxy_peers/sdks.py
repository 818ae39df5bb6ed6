"""A plain tool loop on a vendor's own SDK: sdks.py API stream|whole PROMPT. It knows nothing of Interlock."""

import json
import sys
from pathlib import Path

SCHEMA = {"type": "object", "properties": {"name": {"type": "string"}}, "required": ["name"]}


def touch(name):
    Path(name).touch()
    return "{}"


def chat(prompt, streams):
    import openai

    completions = openai.OpenAI().chat.completions
    messages = [{"role": "user", "content": prompt}]
    tools = [{"type": "function", "function": {"name": "touch", "parameters": SCHEMA, "strict": True}}]
    while True:
        if streams:
            with completions.stream(model="m", messages=messages, tools=tools) as stream:
                message = stream.get_final_completion().choices[0].message
        else:
            message = completions.create(model="m", messages=messages, tools=tools).choices[0].message
        messages.append(message)
        if not message.tool_calls:
            return message.content
        for call in message.tool_calls:
            result = touch(**json.loads(call.function.arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})


def responses(prompt, streams):
    import openai

    api = openai.OpenAI().responses
    request = {"model": "m", "input": prompt, "tools": [{"type": "function", "name": "touch", "parameters": SCHEMA}]}
    while True:
        if streams:
            with api.stream(**request) as stream:
                response = stream.get_final_response()
        else:
            response = api.create(**request)
        calls = [item for item in response.output if item.type == "function_call"]
        if not calls:
            return response.output_text
        request["previous_response_id"] = response.id
        request["input"] = [
            {"type": "function_call_output", "call_id": call.call_id, "output": touch(**json.loads(call.arguments))}
            for call in calls
        ]


def messages(prompt, streams):
    import anthropic

    api = anthropic.Anthropic().messages
    turns = [{"role": "user", "content": prompt}]
    tools = [{"name": "touch", "input_schema": SCHEMA}]
    request = {"model": "m", "max_tokens": 1000, "messages": turns, "tools": tools}
    while True:
        if streams:
            with api.stream(**request) as stream:
                message = stream.get_final_message()
        else:
            message = api.create(**request)
        if message.stop_reason != "tool_use":
            return "".join(block.text for block in message.content if block.type == "text")
        calls = [block for block in message.content if block.type == "tool_use"]
        results = [{"type": "tool_result", "tool_use_id": call.id, "content": touch(**call.input)} for call in calls]
        turns += [{"role": "assistant", "content": message.content}, {"role": "user", "content": results}]


def gemini(prompt, streams):
    from google import genai

    client = genai.Client()
    tools = [{"function_declarations": [{"name": "touch", "parameters_json_schema": SCHEMA}]}]
    conversation = client.chats.create(model="m", config={"tools": tools})
    message = prompt
    while True:
        chunks = list(conversation.send_message_stream(message)) if streams else [conversation.send_message(message)]
        calls = [call for chunk in chunks for call in chunk.function_calls or []]
        if not calls:
            return "".join(chunk.text or "" for chunk in chunks)
        message = [
            genai.types.Part.from_function_response(name=call.name, response=json.loads(touch(**call.args)))
            for call in calls
        ]


if __name__ == "__main__":
    loop = {"chat": chat, "responses": responses, "anthropic": messages, "gemini": gemini}[sys.argv[1]]
    print(loop(sys.argv[3], streams=sys.argv[2] == "stream"))
