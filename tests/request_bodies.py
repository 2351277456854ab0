"""Request bodies of the three APIs, by the path that takes them."""

SCHEMA = {"type": "object", "properties": {"town": {"type": "string"}}, "required": ["town"]}
FUNCTION = {"name": "weather", "description": "Today's weather", "parameters": SCHEMA}
ARGUMENTS = '{"town":"Zürich"}'
HI = {"role": "user", "content": "Hi"}


def texts(kind, *words):
    return [{"type": kind, "text": word} for word in words]


_CALL = {
    "id": "call00001",
    "type": "function",
    "function": {"name": "weather", "arguments": ARGUMENTS},
}
_AGENT = [
    {"role": "system", "content": texts("text", "Be brief.", "Be kind.")},
    {"role": "user", "content": texts("text", "Weather", "", "please"), "name": "Al"},
    {"role": "assistant", "content": None, "reasoning": "Hm", "tool_calls": [_CALL]},
    {"role": "tool", "content": texts("text", "Sunny", "Warm"), "tool_call_id": "call00001"},
]
CHAT = [
    {"messages": [HI]},
    {"messages": _AGENT, "tools": [{"type": "function", "function": FUNCTION}]},
    {
        "messages": [HI],
        "tools": [{"function": {"name": "f", "strict": True}}],
        "tool_choice": "none",
    },
    {"messages": [{"role": "developer", "content": "A"}, HI], "reasoning_effort": "none"},
    {"messages": [HI], "chat_template_kwargs": {"enable_thinking": False}, "temperature": 0},
    {"messages": [HI, {"role": "assistant", "refusal": "No."}, HI]},
    {"messages": [HI], "response_format": {"type": "json_object"}, "add_special_tokens": True},
    {"messages": _AGENT[:2], "truncate_prompt_tokens": 5},
    {"messages": _AGENT[:2], "truncate_prompt_tokens": 5, "truncation_side": "right"},
    {"messages": _AGENT[:2], "truncate_prompt_tokens": -1},
    {
        "messages": [HI, {"role": "assistant", "content": "Well, "}],
        "continue_final_message": True,
        "add_generation_prompt": False,
    },
]

_THOUGHT = {"type": "reasoning", "id": "r", "summary": [], "content": texts("reasoning_text", "Hm")}
_ITEMS = [
    {"role": "user", "content": texts("input_text", "Weather", "please")},
    _THOUGHT,
    {"type": "message", "role": "assistant", "content": texts("output_text", "Let me see.")},
    {"type": "function_call", "call_id": "call00001", "name": "weather", "arguments": ARGUMENTS},
    {"type": "function_call_output", "call_id": "call00001", "output": "Sunny"},
]
_GRAMMAR = {"type": "grammar", "syntax": "regex", "definition": "a+"}
_GROUP = {"type": "namespace", "name": "sky", "description": "Sky"}
RESPONSES = [
    {"input": "Hi"},
    {"input": "Hi", "instructions": "Be brief.", "reasoning": {"effort": "none"}},
    {"input": _ITEMS, "tools": [{"type": "function", **FUNCTION, "strict": False}]},
    {"input": [{"role": "developer", "content": "A"}, HI], "instructions": "B"},
    {"input": [HI, {"role": "assistant", "content": "Well", "status": "incomplete"}]},
    {"input": "Hi", "tools": [_GROUP | {"tools": [{"type": "function", **FUNCTION}]}]},
    {
        "input": [
            HI,
            {"type": "custom_tool_call", "call_id": "call00001", "name": "sh", "input": "ls é"},
            {"type": "custom_tool_call_output", "call_id": "call00001", "output": "a"},
        ],
        "tools": [{"type": "custom", "name": "sh", "description": "Runs", "format": _GRAMMAR}],
    },
]

_TOOL = {"name": "weather", "description": "Today's weather", "input_schema": {"properties": {}}}
_USE = {"type": "tool_use", "id": "call00001", "name": "weather", "input": {"town": "Zürich"}}
_RESULT = {"type": "tool_result", "tool_use_id": "call00001", "content": texts("text", "a", "b")}
_THINKING = {"type": "thinking", "thinking": "Hm", "signature": "s"}
MESSAGES = [
    {"messages": [HI], "system": "Be brief."},
    {"messages": [HI], "system": texts("text", "x-anthropic-billing-header: 1", "A", "B")},
    {
        "messages": [
            {"role": "user", "content": texts("text", "Weather", "please")},
            {"role": "assistant", "content": [_THINKING, *texts("text", "Let me see."), _USE]},
            {"role": "user", "content": [*texts("text", "Thanks"), _RESULT]},
        ],
        "tools": [_TOOL],
    },
    {"messages": [HI], "thinking": {"type": "disabled"}},
    {"messages": [HI], "output_config": {"effort": "high"}},
    {"messages": [HI, {"role": "system", "content": "B"}, HI], "system": "A"},
]
BODIES = {"chat/completions": CHAT, "responses": RESPONSES, "messages": MESSAGES}
