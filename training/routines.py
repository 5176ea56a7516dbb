"""Write the meanings of what every bulletin says: `python -m training.routines`. They are model-written."""

import numpy as np

from newscomm_server.audio.frames import unit
from newscomm_server.stories import meaning, routines

IDENTS = (
    "This is ABC News.|You're listening to CBC News.|This is Radio One news.|BBC News.|This is NPR.",
    "I'm Sarah Jones.|I'm Michael Okoro.|My name is Anna Berg.|Reporting, I'm Tom Lee.",
    "Live from the newsroom in Washington, I'm Paul Grant.|World news with Jane Hill.|I'm Ed Ray, CBS News.",
    "Maria Lopez, ABC News, London.|For Radio News, I'm John Park in Chicago.|Kim Dale, Sky News, Paris.",
    "Our correspondent Peter Shaw reports.|Lisa Wong has more.|Reuters' Ali Khan has the story.",
    "That's the news.|And that's the latest world news.|Those are the headlines.|More news in an hour.",
    "Good morning, here is the news.|Hello, this is the news at six o'clock.|Good evening, the headlines.",
    "Find more on our website.|There's more news on our app and online.|Follow us at news dot com.",
    "Thanks for listening.|Stay with us.|We'll be right back.|Thank you for joining us, goodbye.",
)
ITEMS = (
    "The weather: cloudy with showers in the west, and sunny spells later.|Highs of 15 degrees."
    "|Tonight will be dry and cold, with light winds.|Tomorrow's forecast is for rain, clearing by evening.",
    "On Wall Street, the Dow closed up 120 points.|The Nasdaq fell half a percent and the S&P 500 was flat."
    "|Stocks ended the day mixed.|The main share index closed lower.",
    "On the markets, the FTSE 100 is down 20 points.|The pound is trading at one dollar 27 and one euro 16."
    "|In Asia, the Nikkei is up one percent.",
    "On the roads, traffic is slow on the motorway northbound.|There are long delays at junction 4.",
    "Support for this programme comes from our sponsors.|This message is brought to you by Acme."
    "|Learn more at acme dot com.",
)


def meant(groups: tuple[str, ...]) -> np.ndarray:
    means = [meaning.read(group.split("|")).topics.mean(axis=0) for group in groups]
    return unit(np.array(means)).astype(np.float16)


if __name__ == "__main__":
    items = (*ITEMS, "|".join(IDENTS))  # A story that is nothing but idents has several kinds in it.
    np.savez_compressed(routines.MEANINGS, idents=meant(IDENTS), items=meant(items))
