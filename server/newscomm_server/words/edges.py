"""Where a word really begins and ends. Whisper's own times are too loose to bleep by."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

import numpy as np

from newscomm_server.audio.frames import FRAMES_PER_S
from newscomm_server.words import matching
from newscomm_server.words.matching import Match
from newscomm_server.words.sound import Sound
from newscomm_server.words.transcript import Word
from newscomm_shared.structure import Span, join_spans

PADDING_S = 0.15
_CONTEXT, _NEAR_S, _MARGIN_S = 2, 0.6, 0.25
# Whisper's times run early. An edge that moves further inward than this may have slid onto another word.
_LATER_S, _EARLIER_S = 0.4, 0.15
# A rough sound for each spelling, for a word that the dictionary lacks. Its neighbours hold it in place.
_SPELLINGS = (
    "sh:SH ch:CH th:TH ng:NG ck:K ph:F ee:IY oo:UW er:ER qu:K+W a:AE b:B c:K d:D e:EH f:F g:G h:HH i:IH j:JH "
    "k:K l:L m:M n:N o:AA p:P q:K r:R s:S t:T u:AH v:V w:W x:K+S y:IY z:Z"
)
_SOUNDS = dict(pair.split(":") for pair in _SPELLINGS.split())


def realigned(sound: Sound, said: Sequence[Word], match: Match) -> Span:
    """Return the edges of a match, by forced alignment with its neighbours if it is in English."""
    rough = Span(said[match.first].start_s, said[match.last].end_s)
    if said[match.first].language != "en":
        return rough
    first, last = match.first, match.last
    while first > max(match.first - _CONTEXT, 0) and said[first].start_s - said[first - 1].end_s < _NEAR_S:
        first -= 1
    while (
        last < min(match.last + _CONTEXT, len(said) - 1)
        and said[last + 1].start_s - said[last].end_s < _NEAR_S
    ):
        last += 1
    before, after = _spoken(said[first : match.first]), _spoken(said[match.last + 1 : last + 1])
    own = _spoken(said[match.first : match.last + 1], match.entry)
    from_s = max(said[first].start_s - _MARGIN_S, 0)
    to_s = min(said[last].end_s + _MARGIN_S, sound.duration_s)
    if not own or to_s <= from_s or not (spans := _align(sound, from_s, to_s, [*before, *own, *after])):
        return rough
    exact = Span(spans[len(before)].start_s, spans[len(before) + len(own) - 1].end_s)
    if exact.start_s - rough.start_s > _LATER_S or rough.end_s - exact.end_s > _EARLIER_S:
        return Span(min(exact.start_s, rough.start_s), max(exact.end_s, rough.end_s))
    return exact


def covering(spans: Iterable[Span], duration_s: float) -> tuple[Span, ...]:
    """Return the spans padded, in order, and joined where they meet."""
    return join_spans(
        Span(round(max(start_s - PADDING_S, 0), 3), round(min(end_s + PADDING_S, duration_s), 3))
        for start_s, end_s in spans
    )


@cache
def _decoder() -> Any:
    from pocketsphinx import Decoder

    # Wide beams: the words are known, so the only danger is losing the one true path.
    return Decoder(lm=None, bestpath=False, beam=1e-120, wbeam=1e-100, pbeam=1e-120, loglevel="FATAL")


def _spoken(words: Sequence[Word], entry: str = "") -> list[str]:
    """Return words as the aligner's dictionary has them, teaching it those that it lacks."""
    spoken = []
    for token in (token for word in words for token in matching.tokens(word.text)):
        token = matching.unmasked(token, entry)
        if _decoder().lookup_word(token) is None:
            letters = re.findall("|".join(_SOUNDS), re.sub(r"([^eo])\1", r"\1", re.sub(r"\d", "nan", token)))
            _decoder().add_word(
                token, " ".join(map(_SOUNDS.__getitem__, letters)).replace("+", " ") or "AH", False
            )
        spoken.append(token)
    return spoken


def _align(sound: Sound, from_s: float, to_s: float, words: Sequence[str]) -> list[Span]:
    """Return a span for each word, or none if they do not fit the sound."""
    decoder = _decoder()
    decoder.reinit_feat()  # It would carry over its estimate of the noise.
    decoder.set_align_text(" ".join(words))
    decoder.start_utt()
    decoder.process_raw(
        (sound.read(from_s, to_s).clip(-1, 1) * 32767).astype(np.int16).tobytes(), full_utt=True
    )
    decoder.end_utt()
    spans = [
        Span(*(round(from_s + frame / FRAMES_PER_S, 2) for frame in (one.start_frame, one.end_frame + 1)))
        for one in decoder.seg() or ()
        if one.word[0] not in "<[("
    ]
    return spans if len(spans) == len(words) else []
