"""Print the weights for stories/events.py: `python -m training.events`."""

from sklearn.linear_model import LogisticRegression

from benchmarks import event_cases
from newscomm_server.stories import events, routines, telling
from newscomm_server.stories.retellings import Retellings
from newscomm_server.words.captions import load_captions

rows, are_same = [], []
for days in event_cases.TUNING:
    earlier, told = Retellings(), {}
    for path in event_cases.bulletins(*days):
        sentences = load_captions(path)
        meanings = telling.read(sentences)
        stories = telling.stories_in_text(sentences, meanings, "news")
        starts_s, gists = [one.start_s for one in stories], events.gists(stories, sentences, meanings)
        told |= event_cases.events_of(path, starts_s)
        for start_s, gist in zip(starts_s, gists, strict=True):
            if not routines.is_routine(gist.subject):
                for place, candidate in zip(*earlier.candidates(gist), strict=True):
                    rows.append(events.clues(gist, candidate))
                    are_same.append(told[place] == told[str(path), start_s])
        earlier.add(str(path), starts_s, gists)
fitted = LogisticRegression(alpha=0.1, max_iter=1000).fit(rows, are_same)
print(fitted.coef_[0].round(1), fitted.intercept_[0].round(1))
