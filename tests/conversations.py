"""Conversations, and the options to render them with, that reach most branches of a template."""

TOOLS = [
    {
        "type": "function",
        "function": {
            "name": "weather",
            "description": "Today's weather <in a town> & “around” it.",
            "parameters": {
                "type": "object",
                "properties": {
                    "town": {"type": "string", "description": "Where"},
                    "days": {"type": "integer", "description": "How long", "enum": [1, 7]},
                },
                "required": ["town"],
            },
        },
    }
]


def turn(role, content, **fields):
    return {"role": role, "content": content, **fields}


def cases(text):
    """(messages, options) by name, with `text` in every place that a user or a tool can fill."""
    system, user = turn("system", f"Be brief. {text}"), turn("user", f"{text} Hi!\r\n")
    reply, again = turn("assistant", f" Héllo {text} 世界 "), turn("user", f"And {text}")

    def call(arguments, content):
        function = {"name": "weather", "arguments": arguments}
        calls = [{"id": "call12345", "type": "function", "function": function}]
        return turn("assistant", content, tool_calls=calls)

    result = turn("tool", f'{{"sky": "{text}"}}', tool_call_id="call12345", name="weather")
    arguments = {"town": f"Zürich {text}", "days": 7, "more": {"list": [text, None, True]}}
    prompt = {"add_generation_prompt": True}
    with_tools = {"tools": TOOLS, **prompt}
    parts = [{"type": "text", "text": text}, {"type": "text", "text": "Hi"}]
    return {
        "one turn": ([user], prompt),
        "system": ([system, user, reply, again], prompt),
        "finished": ([user, reply], {}),
        "tool call": ([system, user, call(arguments, "")], {"tools": TOOLS}),
        "tool result": ([user, call(arguments, None), result], with_tools),
        "tool reply": (
            [user, call(f'{{"town": "{text}"}}', text), result, reply, again],
            with_tools,
        ),
        "reasoning": ([user, turn("assistant", "Yes", reasoning_content=f"Hm {text}")], {}),
        "thinking": ([user, turn("assistant", "Yes", thinking=text), again], prompt),
        "think tags": ([user, turn("assistant", f"<think>\n{text}\n</think>\n\nYes {text}")], {}),
        "parts": ([turn("user", parts)], prompt),
        "documents": ([user], {"documents": [{"title": "Moon", "text": text}], **prompt}),
        "variables": ([user], {"enable_thinking": False, "reasoning_effort": "low", **prompt}),
        "continued": ([user, reply], {"continue_final_message": True}),
        "continued parts": ([user, turn("assistant", parts)], {"continue_final_message": True}),
        "continued reasoning": (
            [user, turn("assistant", "", reasoning=f"Hm {text} ")],
            {"continue_final_message": "reasoning"},
        ),
        "out of turn": ([reply, reply, system], {}),
    }
