"""Which feed an address is, and what is said on the way to it."""

import pytest

from newscomm_server.delivery.dispatcher import Dispatcher
from newscomm_server.feeds import subscriptions
from newscomm_server.home import Home
from newscomm_shared.cli import main
from newscomm_shared.errors import NewsCommError
from newscomm_shared.usage import Listening, Usage
from tests.server.feeds.conftest import sound
from tests.server.feeds.publisher import item, publishing, reply, rss


@pytest.mark.parametrize("form", ["/feed?token={}", "/{}/feed"])
@pytest.mark.parametrize("is_removed_first", [False, True])
def test_a_new_token_is_the_same_source_and_heard_stays_heard(server, show, site, form, is_removed_first):
    def add(token, count, adverts):
        site.pages |= {f"/{token}/{n}.wav": sound(n + adverts) for n in range(count)}
        path = form.format(token)
        site.pages[path.partition("?")[0]] = rss(
            *(item(n, address=f"/{token}/{n}.wav") for n in range(count))
        )
        return subscriptions.subscribe(server.library, site.root + path).source_id

    source_id = add("old", 2, adverts=0)
    heard = Usage(recordings={show.work()[0].id: Listening(counter=1, verdict="heard")})
    heard.save(server.home.boxes / "car/inbox/usage.json")
    Dispatcher(server.library).tend()
    if is_removed_first:
        subscriptions.unsubscribe(server.library, "Show")
    assert add("new", 3, adverts=10) == source_id
    show.work()
    assert server.titles() == ["Episode 1", "Episode 2"]
    assert show.address() == site.root + form.format("new")


def test_a_feed_that_carries_another_show_as_well_is_not_that_show(server, site):
    site.pages["/feed"] = rss(*map(item, range(0, 9, 2)))
    subscriptions.subscribe(server.library, f"{site.root}/feed?show=one")
    site.pages["/feed"] = rss(*map(item, range(9)), title="Network")
    subscriptions.subscribe(server.library, f"{site.root}/feed?show=all")
    assert len(subscriptions.subscriptions(server.library)) == 2


def test_feeds_that_look_alike_on_two_servers_are_two_sources(server, site):
    with publishing("127.0.0.1") as other:
        for one in (site, other):
            one.pages["/feed"] = rss(item(2), item(1))
            subscriptions.subscribe(server.library, f"{one.root}/feed")
    assert len(subscriptions.subscriptions(server.library)) == 2


def test_two_news_feeds_with_one_title_both_play(server, show, site):
    for hour in (1, 2):
        for station in (0, 10):
            site.pages[f"/{station}"] = rss(item(hour, address=f"/{station + hour}.wav"), title="News")
            subscriptions.subscribe(server.library, f"{site.root}/{station}", kind="news")
        show.work()
        assert server.titles() == [f"Episode {hour}"] * 2
        assert len({entry.programme for entry in server.toc().entries}) == 2


@pytest.mark.parametrize(
    ("title", "encoding", "declared", "named"),
    [
        ("Новости", "cp1251", "", "windows-1251"),
        ("Новости", "koi8-r", "utf-8", '"KOI8-R"'),
        ("ニュース", "shift_jis", "", "Shift_JIS"),
        ("Новости", "cp1251", "windows-1251", "iso-8859-1"),
        ("Новости", "utf-8", "", "iso-8859-1"),
        ("Café", "cp1252", "", "zlib"),
    ],
)
def test_a_charset_in_the_header_serves_where_the_feed_has_none(
    show, site, capsys, title, encoding, declared, named
):
    text = rss(item(1, title=title), title=title).decode()
    text = text.replace("?>", f' encoding="{declared}"?>') if declared else text
    site.pages["/feed"] = reply(200, text.encode(encoding), Content_Type=f"text/html; Charset={named}")
    assert (show.subscribe().name, show.wanted()) == (title, [title])
    assert main(["feed", f"{site.root}/feed"]) == 0
    assert capsys.readouterr().out.count(title) == 2


@pytest.mark.parametrize(
    ("location", "path"),
    [
        ("/é voilà".encode(), "/%C3%A9%20voil%C3%A0"),
        ("/эх%20".encode(), "/%D1%8D%D1%85%20"),
        ("/é".encode("latin-1"), "/%E9"),
    ],
)
def test_a_redirect_is_followed_byte_for_byte(show, site, location, path):
    site.pages |= {"/feed": reply(301, Location=location.decode("latin-1")), path: rss(item(1))}
    show.subscribe()
    show.work(until=5)
    assert (len(site.asked(path)), show.trouble()) == (2, "")


def test_every_request_gives_the_user_agent_that_is_set(server, show, site):
    server.home.settings_file.write_text('voice = ""\nwhisper = ""\nuser_agent = "Car/2 (radio)"')
    vars(server.home).pop("settings", None)
    show.publish(item(1, extra='<podcast:chapters url="/c"/><podcast:transcript url="/t.vtt"/>'))
    show.subscribe()
    show.work()
    main(["feed", f"{site.root}/feed", "--home", str(server.home.root)])
    assert {path for path, _ in site.requests} == {"/feed", "/1.wav", "/c", "/t.vtt"}
    assert {headers["User-Agent"] for _, headers in site.requests} == {"Car/2 (radio)"}


@pytest.mark.parametrize("agent", ["", r"a\r\nCookie: b", "Радио"])
def test_a_user_agent_that_no_header_can_hold_is_refused(tmp_path, agent):
    (tmp_path / "server.toml").write_text(f'user_agent = "{agent}"')
    with pytest.raises(NewsCommError, match=r"user_agent.*ASCII"):
        _ = Home(tmp_path).settings
