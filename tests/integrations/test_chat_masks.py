import isotok

CHAT = [
    {"role": "user", "content": "Hi"},
    {"role": "assistant", "content": "Hello", "reasoning_content": "Hm"},
]
MASKED = {"return_assistant_tokens_mask": True}


def test_the_patch_gives_a_mask_where_stock_gives_zeros(load, folder):
    from transformers import AutoTokenizer

    stock = AutoTokenizer.from_pretrained(folder("qwen3")).apply_chat_template(CHAT, **MASKED)
    _, patched = load(folder("qwen3"))
    assert not any(stock["assistant_masks"])
    ours = isotok.load(folder("qwen3"))
    _, mask = ours.encode_chat(CHAT, **MASKED)
    assert patched.apply_chat_template(CHAT, **MASKED) == stock | {"assistant_masks": mask}
    patched.padding_side = "left"
    batch = patched.apply_chat_template(
        [CHAT, CHAT * 2], padding=True, return_tensors="np", **MASKED
    )
    longer = ours.encode_chat(CHAT * 2, **MASKED)[1]
    assert batch["assistant_masks"].tolist() == [[0] * (len(longer) - len(mask)) + mask, longer]
    tagged = "{% generation %}a{% endgeneration %} b"
    assert patched.apply_chat_template(CHAT, chat_template=tagged, **MASKED)["assistant_masks"] == [
        1,
        0,
    ]
