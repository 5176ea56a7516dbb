"""Bulletins that the models were not trained on. They are model-written, in the format of training/practice."""
# ruff: noqa: E501, RUF001

import numpy as np

from newscomm_server.analysis.salience import grade_points
from newscomm_shared.structure import Span, Structure, Turn
from training.programmes import read_script

# The presenter closes each story after its clip, and opens the next with no sign.
MORNING = read_script(
    "morning",
    """en bulletin
~A: Good morning, this is the news at seven.
*A: Dock workers in Rotterdam have begun a three-day strike over pay, leaving about forty container ships waiting at sea.
A: Their union leader, Anke Visser, said that the employers had walked out of the talks.
B: We were ready to sit there all night, and they just packed up and went home.
B: So the cranes will stand still until they come back to the table.
A: The port says that the strike will cost it twenty million euros a day.
*A: A volcano in southern Chile has erupted for the first time in ninety years, forcing six thousand people from their homes.
A: One farmer described the ash.
C: It's on everything, it's in the water, and the sheep won't eat the grass.
A: Geologists expect the eruption to last for several weeks.
*A: Doctors in Australia say that a new blood test can detect pancreatic cancer two years before any symptoms appear.
A: It was tried on four thousand patients, and found nine tumours in ten.
A: They hope that hospitals can start to use it next year.
*A: The Spanish tennis champion Lucia Ferrer has announced that she will retire after this summer's Wimbledon.
A: She has won eleven major titles, but has struggled with a knee injury since last spring.
D: My body has been telling me for a while, and I finally listened.
A: Ferrer plans to open a tennis school in Valencia.
A: That's the news.""",
)
EVENING = read_script(
    "evening",
    """en bulletin
*A: The central bank of Japan has raised interest rates for the second time this year, as it tries to support the yen.
A: Its governor said that prices were rising faster than expected.
A: Shares in Tokyo fell by two percent after the decision.
*A: Thousands of people have fled their homes in the south of Chile, where a volcano that was quiet for ninety years is erupting.
A: A cloud of ash has covered farms and closed the nearest airport.
A: The army is helping with the evacuation.
*A: A painting by Vermeer that was stolen from a museum in Dublin thirty years ago has been found in an attic.
A: The police say that it is hardly damaged.
A: It will go back on show in the autumn.""",
)
GERMAN = read_script(
    "german",
    """de bulletin
*A: Die Lokführer wollen ab Mittwoch für drei Tage streiken, teilte ihre Gewerkschaft am Abend in Frankfurt mit.
A: Betroffen seien der Fernverkehr und die meisten Regionalzüge.
A: Die Bahn nannte den Streik unnötig und kündigte einen Notfahrplan an.
*A: Bei einem schweren Erdbeben im Osten der Türkei sind mindestens vierzig Menschen ums Leben gekommen.
A: Rettungskräfte suchen in den Trümmern nach Überlebenden.
A: Mehrere Dörfer sind nach dem Beben von der Außenwelt abgeschnitten.
*A: Der Nobelpreis für Literatur geht in diesem Jahr an die kenianische Schriftstellerin Wanjiru Kamau.
A: Die Schwedische Akademie lobte ihre Romane über das Leben in Nairobi.
A: Die Auszeichnung wird im Dezember in Stockholm überreicht.""",
)
CHINESE = read_script(
    "chinese",
    """zh bulletin
*A: 今年第九号台风星期二凌晨在菲律宾北部登陆，造成至少十二人死亡，数万人被迫撤离家园。
A: 当地气象部门说，台风带来的暴雨还将持续两天。
A: 救援人员正在向受灾的村庄运送食品和饮用水。
*A: 欧洲中央银行星期四宣布把基准利率下调四分之一个百分点，这是今年以来第三次降息。
A: 该行行长表示，欧元区的通货膨胀已经明显回落。
A: 她还说，今后是否继续降息将取决于经济数据。
*A: 巴西足球队星期天在里约热内卢以二比一战胜阿根廷队，夺得美洲杯冠军。
A: 制胜的一球是在比赛结束前三分钟踢进的。
A: 赛后，数十万球迷走上街头庆祝。""",
)


def starts_s(programme):
    return [story.end_s for story in programme.stories]


def sound_of(programme, chapters=()):
    """Return the structure and loudness of a reading that also takes a breath inside each long sentence."""
    sentences, pauses = programme.sentences, []
    duration_s = sentences[-1].end_s + 0.5
    for sentence, following in zip(sentences, [*sentences[1:], None], strict=True):
        if sentence.end_s - sentence.start_s > 5:
            pauses.append(Span(sentence.start_s + 2, sentence.start_s + 2.5))
        pauses += [Span(sentence.end_s, following.start_s)] if following else []
    loudness_db = np.full(round(duration_s * 100), -20, np.float32)
    for start_s, end_s in pauses:
        loudness_db[round(start_s * 100) : round(end_s * 100)] = -70
    turns = tuple(Turn(*sentence[:3]) for sentence in sentences)
    points = grade_points(pauses, turns, chapters, loudness_db)
    fields = {"points": points, "pauses": tuple(pauses), "turns": turns, "chapters": tuple(chapters)}
    return Structure(duration_s=duration_s, **fields), loudness_db
