"""A program that reads a JSON list of texts, and prints each in IPA, as Americans and Britons say it.

Piper's eSpeak is under the GPL, so only this process loads it. It reads figures and signs too.
"""

import json
import sys

if __name__ == "__main__":
    from piper.phonemize_espeak import EspeakPhonemizer

    espeak = EspeakPhonemizer()
    readings = [
        [" ".join(map("".join, espeak.phonemize(voice, text))) for voice in ("en-us", "en")]
        for text in json.load(sys.stdin)
    ]
    json.dump(readings, sys.stdout)
