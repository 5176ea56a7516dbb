import subprocess
import time
from contextlib import closing
from itertools import islice

import pytest

from newscomm_server.audio.decode import decode
from newscomm_server.audio.tape import blank_tape
from newscomm_server.feeds.addresses import FeedError
from newscomm_server.stations.streams import listen
from tests.server.feeds.publisher import publishing, reply
from tests.server.stations.radio import FFMPEG

AUDIO = bytes(range(256)) * 8
STREAM = reply(200, AUDIO, Content_Length=None)
LIVE = "#EXTM3U\n#EXT-X-TARGETDURATION:1\n"


def heard(address, count=None):
    """Return the audio, and why it ended."""
    chunks = []
    try:
        with closing(listen(address, "Test", since=0, until=time.time() + 20)) as stream:
            for chunk in islice(stream, count):
                chunks.append(chunk.data)
    except FeedError as error:
        return b"".join(chunks), str(error)
    return b"".join(chunks), None


def test_shoutcasts_titles_are_left_out(host):
    title = b"\x02" + b"StreamTitle='News';".ljust(32, b"\0")
    body = AUDIO[:1000] + title + AUDIO[1000:2000] + b"\0" + AUDIO[2000:]
    host.pages["/;"] = lambda request: request.wfile.write(b"ICY 200 OK\r\nicy-metaint:1000\r\n\r\n" + body)
    assert heard(f"{host.root}/;") == (AUDIO, "127.0.0.1 ended the stream")


@pytest.mark.parametrize(
    "text",
    [
        "{root}/live",
        "\ufeff#EXTM3U\r\n#EXTINF:-1,Café\r\n/dead\r\nlive\r\n",
        "[Playlist]\nNumberOfEntries=2\nFile1={root}/dead\nTitle1=x\nfile2 = {root}/inner.m3u\r\n",
    ],
)
def test_links_are_followed_to_the_first_that_works(host, text):
    host.pages |= {"/link": text.format(root=host.root).encode(), "/inner.m3u": b"#EXTM3U\n/moved"}
    host.pages |= {"/moved": reply(302, Location="/live"), "/live": STREAM}
    assert heard(f"{host.root}/link")[0] == AUDIO


def test_a_playlist_that_lists_itself_ends(host):
    host.pages["/loop"] = b"#EXTM3U\n/loop\n/loop"
    assert "first 12 links" in heard(f"{host.root}/loop")[1]


@pytest.mark.parametrize(
    "text",
    [
        "#EXTM3U\n{}",
        "[playlist]\nFile1={}",
        "#EXTM3U\n#EXT-X-STREAM-INF:BANDWIDTH=1\n{}",
        LIVE + "#EXTINF:1,\n{}",
        LIVE + '#EXT-X-MAP:URI="{}"\n#EXTINF:1,\n/part',
        None,
    ],
)
def test_no_link_leads_to_a_local_file_or_another_private_host(host, tmp_path, text):
    (tmp_path / "private.mp3").write_bytes(AUDIO)
    with publishing("127.0.0.2") as other:
        for link, cause in (
            ((tmp_path / "private.mp3").as_uri(), "not a valid http or https address"),
            (f"{other.root}/live", "not the station's own host"),
        ):
            host.pages |= {"/link": text.format(link).encode() if text else reply(302, Location=link)}
            host.pages["/part"] = AUDIO
            audio, ending = heard(f"{host.root}/link")
            assert not audio and cause in ending
        assert not other.requests


@pytest.mark.parametrize(
    "options", ["", "-hls_segment_type fmp4", "-hls_segment_type fmp4 -hls_flags omit_endlist+single_file"]
)
def test_each_kind_of_hls_segment_decodes(host, tmp_path, options):
    making = f"-f lavfi -i sine=d=3 -c:a aac -f hls -hls_time 1.01 -hls_flags omit_endlist {options}"
    subprocess.run([*FFMPEG, *making.split(), tmp_path / "live.m3u8"], check=True)

    def serve(request):
        body = (tmp_path / request.path[1:]).read_bytes()
        if not (span := request.headers["Range"]):
            return reply(200, body)(request)
        first, last = map(int, span.removeprefix("bytes=").split("-"))
        return reply(206, body[first : last + 1])(request)

    host.pages |= {f"/{path.name}": serve for path in tmp_path.iterdir()}
    (piece := tmp_path / "0.piece").write_bytes(heard(f"{host.root}/live.m3u8", 3)[0])
    with blank_tape(8000) as tape:
        decode(piece, tape, lambda _: None)
        assert tape.duration_s == pytest.approx(3, abs=0.1)


def test_of_a_master_playlist_the_sound_alone_is_fetched(host):
    host.pages["/master"] = b"""#EXTM3U
#EXT-X-MEDIA:TYPE=AUDIO,GROUP-ID="a",NAME="Main",DEFAULT=YES,URI="sound"
#EXT-X-STREAM-INF:BANDWIDTH=900000,RESOLUTION=640x360,AUDIO="a"
pictures"""
    host.pages |= {"/sound": f"{LIVE}#EXTINF:1,\ngone\n#EXTINF:1,\npart".encode(), "/part": AUDIO}
    assert heard(f"{host.root}/master", 1) == (AUDIO, None)
    assert not host.asked("/pictures")
