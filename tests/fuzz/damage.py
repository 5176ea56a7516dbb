"""Ways to spoil a good file. Most keep its syntax, so that the fault reaches the code that uses it."""

import json

from hypothesis import strategies as st

EVENLY = st.randoms(use_true_random=True)  # Hypothesis's own choices favour the first of a list.
EDGES = [0, -1, 1e-9, 1e9, 2**53, -(2**53), 2**31]
ODD_TEXTS = ["", "..", "~nobody-here", "-e", "\0", "x" * 300, "One", "Two"]
TEXTS = st.text(st.characters(), max_size=4) | st.sampled_from(ODD_TEXTS)
ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner, max_size=3),
    max_leaves=5,
)


def _places(holder):
    for key in list(holder) if isinstance(holder, dict) else range(len(holder)):
        yield holder, key
        if isinstance(holder[key], dict | list):
            yield from _places(holder[key])


def _like(value):
    if isinstance(value, bool):
        return [not value]
    if isinstance(value, int | float):
        return [*EDGES, value + 15, value - 15]
    if isinstance(value, list):
        return [[], value[::-1], value * 2]
    return ODD_TEXTS if isinstance(value, str) else [{}, None]


@st.composite
def changed(draw, content):
    """JSON with up to three values replaced."""
    data, chance = json.loads(content), draw(EVENLY)
    for holder, key in chance.sample(list(_places(data))[2:], chance.randint(1, 3)):  # Past the envelope.
        holder[key] = chance.choice(_like(holder[key])) if chance.random() < 0.9 else draw(ANY_JSON)
    return json.dumps(data).encode()


@st.composite
def mistyped(draw, text):
    """Text with a few characters changed, or a line's value."""
    lines, chance = text.splitlines(), draw(EVENLY)
    for number in chance.sample(range(len(lines)), chance.randint(1, 2)):
        line = lines[number]
        if "=" in line and chance.random() < 0.7:
            value = chance.choice([*EDGES, *ODD_TEXTS, draw(ANY_JSON)])
            lines[number] = f"{line.partition('=')[0]}= {json.dumps(value)}"
        else:
            start = draw(st.integers(0, len(line)))
            lines[number] = line[:start] + draw(TEXTS) + line[start + draw(st.integers(0, 3)) :]
    return "\n".join(lines).encode(errors="replace")
