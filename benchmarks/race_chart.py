"""Draws the race's headline figures as an SVG.

It has no background and only middle tones, so the same file reads on a light and on a dark page.
"""

from html import escape

from harness import rounded

WIDTH, HEIGHT = 860, 372
TOP, BOTTOM = 66, HEIGHT - 40
INK, GREY = "#737d8a", "#939ca8"
KIND_COLORS = ("#2f81f7", "#d9730d")
JOB_NAMES = {"ids": "encode", "batch": "batch", "bulk": "batch, warm", "stream": "stream decode"}


def text(x, y, content, size=13, **style):
    more = "".join(f' {name.replace("_", "-")}="{value}"' for name, value in style.items())
    return f'<text x="{x:.0f}" y="{y:.0f}" font-size="{size}"{more}>{escape(content)}</text>'


def label(x, middle, content):
    return text(x - 10, middle + 4.5, content, text_anchor="end")


def box(x, y, width, height, color):
    size = f'width="{width:.1f}" height="{height}"'
    return f'<rect x="{x:.0f}" y="{y:.0f}" {size} rx="2" fill="{color}"/>'


def bar(x, middle, length, thickness, color, figure, least_x=0):
    yield box(x, middle - thickness / 2, length, thickness, color)
    ink = INK if color == GREY else color
    yield text(max(x + length, least_x) + 6, middle + 4.5, figure, fill=ink, font_weight=600)


def heading(x, title, detail):
    yield text(x, 22, title, 16, font_weight=700)
    yield text(x, 42, detail)


def rates_panel(rates, colors, left=8, axis=122, room=235):
    yield from heading(left, "Encoding speed, MB/s", "encode(text).ids on one core, unseen text")
    scale = room / max(rate for row in rates.values() for rate in row.values())
    for i, (kind, row) in enumerate(rates.items()):
        top = TOP + 14 + i * (BOTTOM - TOP + 8) / 2
        yield text(axis, top, kind, fill=colors[kind], font_weight=600)
        for j, (library, rate) in enumerate(row.items()):
            middle = top + 24 + 31 * j
            yield label(axis, middle, library)
            yield from bar(
                axis, middle, rate * scale, 23, GREY if j else colors[kind], rounded(rate)
            )


def leads_panel(leads, colors, left=448, axis=548, room=250):
    yield from heading(left, "Lead over the fastest peer", "the dashed line is the peer's speed")
    scale = room / max(1, *(lead for row in leads.values() for lead in row.values()))
    step = (BOTTOM - TOP) / len(leads)
    even = axis + scale
    for i, (job, row) in enumerate(leads.items()):
        middle = TOP + (i + 0.5) * step
        yield label(axis, middle, JOB_NAMES.get(job, job))
        for j, (kind, lead) in enumerate(row.items()):
            y = middle + 15 * (j - (len(row) - 1) / 2)
            yield from bar(axis, y, lead * scale, 13, colors[kind], f"{lead:.1f}×", even)
    yield f'<path d="M{even:.1f} {TOP - 4}V{BOTTOM + 4}" stroke="{GREY}" stroke-dasharray="3 3"/>'


def chart(rates, leads, kinds):
    """`rates` is by kind and library, isotok first. `leads` is by job and kind."""
    colors = dict(zip(kinds, KIND_COLORS, strict=True))
    note = (
        "Geometric means. Other models: SentencePiece BPE, Unigram, WordPiece. "
        "The fastest peer is chosen for each tokenizer, job and text."
    )
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" width="{WIDTH}" '
        f'role="img" fill="{INK}" font-family="system-ui, Helvetica, Arial, sans-serif">',
        "<title>The speed of isotok beside the fastest other tokenizer</title>",
        *rates_panel(rates, colors),
        *leads_panel(leads, colors),
        text(8, HEIGHT - 10, note, 12),
        "</svg>\n",
    ]
    return "\n".join(parts)
