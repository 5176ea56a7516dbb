from hypothesis import strategies as st

from newscomm_shared.structure import Point, Span, Structure, join_spans
from newscomm_shared.usage import Listening

seconds = st.integers(0, 200_000).map(lambda hundredths: hundredths / 100)
spans = st.lists(st.builds(Span, seconds, seconds), max_size=4).map(join_spans)
listenings = st.builds(
    Listening,
    counter=st.integers(0, 3),
    position_s=seconds,
    verdict=st.sampled_from(["none", "heard", "dropped"]),
    kept=st.booleans(),
    heard=spans,
    bookmarks_s=st.sets(seconds, max_size=3).map(lambda marks: tuple(sorted(marks))),
)
histories = st.dictionaries(st.sampled_from("abc"), listenings)
structures = st.builds(
    Structure,
    duration_s=st.just(2000.0),
    points=st.lists(st.builds(Point, seconds, st.floats(0, 1)), max_size=60).map(
        lambda ps: tuple(sorted(ps))
    ),
    pauses=spans,
)
