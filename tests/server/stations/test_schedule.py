from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from newscomm_server.stations.schedule import Schedule
from newscomm_shared.errors import NewsCommError

LONDON = ZoneInfo("Europe/London")


def following(text, start, count):
    moment, times = datetime.fromisoformat(start).replace(tzinfo=LONDON).timestamp(), []
    for _ in range(count):
        moment = Schedule(text).after(moment, LONDON)
        times.append(f"{datetime.fromtimestamp(moment, LONDON):%a %H:%M %Z}".removesuffix(" GMT"))
    return ", ".join(times)


@pytest.mark.parametrize(
    ("text", "times"),
    [
        ("hourly", "Fri 13:00, Fri 14:00"),
        ("@hourly", "Fri 13:00, Fri 14:00"),
        ("Every hour at :30", "Fri 12:30, Fri 13:30"),
        ("weekdays 07:00", "Mon 07:00, Tue 07:00"),
        ("daily 18:30", "Fri 18:30, Sat 18:30"),
        ("18:30", "Fri 18:30, Sat 18:30"),
        ("07:00 weekends", "Sat 07:00, Sun 07:00"),
        ("weekdays at 7 am and 6.30pm", "Fri 18:30, Mon 07:00"),
        ("Sun-Mon 12am", "Sun 00:00, Mon 00:00"),
        ("tuesdays, thurs 9:05", "Tue 09:05, Thu 09:05"),
        ("weekends hourly", "Sat 00:00, Sat 01:00"),
        ("*/20 6-9 * * mon-fri", "Mon 06:00, Mon 06:20"),
    ],
)
def test_a_schedule_means_what_it_says(text, times):
    assert following(text, "2027-01-08 12:10", 2) == times


@pytest.mark.parametrize(
    ("text", "start", "times"),
    [
        ("daily 07:00", "2027-03-27 00:00", "Sat 07:00, Sun 07:00 BST, Mon 07:00 BST"),
        ("daily 01:30", "2027-03-27 00:00", "Sat 01:30, Sun 02:00 BST, Mon 01:30 BST"),
        ("daily 01:30", "2027-10-30 00:00", "Sat 01:30 BST, Sun 01:30 BST, Mon 01:30"),
        ("hourly", "2027-03-27 23:30", "Sun 00:00, Sun 02:00 BST, Sun 03:00 BST"),
        ("hourly", "2027-10-31 00:30", "Sun 01:00 BST, Sun 01:00, Sun 02:00"),
    ],
)
def test_times_stay_local_across_a_change_of_clocks(text, start, times):
    assert following(text, start, 3) == times


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no time of day"),
        ("daily", "no time of day"),
        ("daily 25:00", "'25:00' is not a time of day"),
        ("daily 7", "'7' is not a time of day"),
        ("wekdays 07:00", "'wekdays' is not a day"),
        ("hourly 07:00", "not minutes past the hour"),
        ("61 * * * *", "bad minute"),
        ("0 7 * *", "wrong number of fields"),
        ("0 7 31 2 *", "bad day-of-month"),
    ],
)
def test_a_bad_schedule_is_refused_with_the_cause(text, cause):
    with pytest.raises(NewsCommError, match=f"{cause}.*weekdays 07:00"):
        Schedule(text)
