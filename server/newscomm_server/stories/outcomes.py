"""The outcomes that news turns on. The entailment model takes "shot and killed" from "shot and wounded"."""

import re

_WORDS = {
    "dead": r"kill\w*|die[ds]?|dead|deaths?|fatal\w*|murder\w*|bodies",
    "hurt": r"injur\w+|wound\w*|hurt",
    "found": r"found|rescued|recovered|saved|surviv\w+",
    "missing": r"missing|trapped",
    "held": r"arrest\w*|detain\w+|custody|captured",
    "charged": r"charge[ds]|indicted",
    "guilty": r"convicted|guilty|sentenced|jailed",
    "freed": r"released|freed|acquitted|cleared",
    "up": r"ris(?:e[sn]?|ing)|rose|rais\w+|lift\w*|climb\w*|jump\w*|gain\w*|increas\w+|higher|grew|up",
    "down": r"fall\w*|fell|drop\w*|lower\w*|declin\w+|decreas\w+|shrank|(?<!ed )(?<!step )down",
    "approved": r"pass(?:e[ds])?|approv\w+|accept\w+|upheld",
    "refused": r"reject\w*|refus\w+|veto\w*|blocked|(?:turned|voted|struck) down",
    "advised": r"advis(?:e[ds]?|ing)|urg(?:e[ds]?|ing)|recommend\w*",
    "quit": r"resign\w*|quits?|step\w* down",
    "dismissed": r"sacked|fired|dismissed|ousted",
    "ended": r"ended|cancell?ed|called off|abandoned|suspended|postponed",
    "resumed": r"reopen\w*|resum\w+|restor\w+",
    "confirmed": r"confirm\w*|admit\w*",
    "denied": r"den(?:y|ies|ied|ying)",
    "destroyed": r"destroy\w*",
}


def outcomes(text: str) -> set[str]:
    return {name for name, said in _WORDS.items() if re.search(rf"\b(?:{said})\b", text.lower())}
