"""`newscomm device`. Each command imports what it needs, because imports cost a Pi Zero seconds."""

import os
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from newscomm_device.home import Home
from newscomm_device.settings import Settings, first_settings
from newscomm_shared.cli import add_command, print_json
from newscomm_shared.errors import NewsCommError
from newscomm_shared.files import typed_path, write_safely
from newscomm_shared.settings import load_settings
from newscomm_shared.times import clock


def configure(parser: ArgumentParser) -> None:
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    add_command(commands, "init", init, side="device").add_argument(
        "--server", required=True, metavar="TARGET", help="an rsync location: the box's folder, or user@host:"
    )
    add_command(commands, "sync", sync, side="device").add_argument(
        "--adopt", action="store_true", help="obey this server in full, after a change of library or folder"
    )
    add_command(commands, "run", run, side="device")
    add_command(commands, "selftest", selftest, side="device")
    add_command(commands, "boot-time", boot_time, side="device")
    add_command(commands, "list", list_recordings, side="device").add_argument(
        "--json", action="store_true", help="print one JSON object a line"
    )
    simulator = add_command(commands, "simulate", simulate, side="device")
    simulator.add_argument("--keys", help='press these and exit, such as "wait:2 coarse-forward"')
    simulator.add_argument("--record", type=Path, metavar="OUT.wav", help="write the sound to this file")
    simulator.add_argument("--caption", default="", help="a line to show under the display")
    hearing = add_command(commands, "hear", hear, side="device")
    hearing.add_argument("files", nargs="+", type=Path, metavar="FILE", help="WAV, FLAC, Ogg or MP3")
    hearing.add_argument(
        "--expect",
        choices=["command", "yes-no", "digits"],
        default="command",
        help="the question that they answer",
    )
    hearing.add_argument("--json", action="store_true", help="print one JSON object a line")


def init(args: Namespace) -> None:
    """make a box's folder, its settings and its ssh keys"""
    from newscomm_device.sync import ssh_keys

    home, server = Home(args.home), args.server
    if not server.strip():
        raise NewsCommError("--server is empty; give the box's folder on the server, or user@host:")
    if ":" not in server.partition("/")[0]:  # As in rsync, a colon before any slash names a host.
        server = str(typed_path(server).absolute())
    home.media.mkdir(parents=True, exist_ok=True)
    if not home.settings.exists():
        write_safely(home.settings, first_settings(server, **ssh_keys.files_for(server, home)).encode())
    present = _settings(home).sync
    if present.server != server:
        raise NewsCommError(
            f"{home.settings} already names the server {present.server}; edit sync.server there"
        )
    print(f"The box's settings are in {home.settings}.")
    if server.startswith("/") and not Path(server).is_dir():
        print(f"There is no folder {server} yet; `newscomm server add-box NAME` prints the right one.")
    if present.read_key and present.write_key:
        read, write = (
            ssh_keys.public_key(typed_path(file)) for file in (present.read_key, present.write_key)
        )
        print("On the server, run this, with a name of its own for each box:")
        print(f"newscomm server add-box {ssh_keys.box_name()} --read-key '{read}' --write-key '{write}'")


def sync(args: Namespace) -> None:
    """send usage to the server and fetch new recordings"""
    from newscomm_device.sync import exchange

    home = Home(args.home)
    print(exchange.sync(home, _settings(home).sync, adopt=args.adopt))


def run(args: Namespace) -> None:
    """play, with the real buttons, display and sound card"""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Starting more only delays the first sound.
    from newscomm_device.daemon import main

    home = Home(args.home)
    main.run(home, _settings(home))


def selftest(args: Namespace) -> None:
    """check the buttons, display, sound and server link, and time this board"""
    from newscomm_device.checks.selftest import selftest

    home = Home(args.home)
    if failed := selftest(home, _settings(home), attended=sys.stdin.isatty() and sys.stdout.isatty()):
        raise NewsCommError(f"the self-test failed: {', '.join(failed)}")


def boot_time(args: Namespace) -> None:
    """show how long this boot took to its first sound and its first finished sync"""
    from newscomm_device.store.boot_time import reached_s

    home = Home(args.home)
    _settings(home)
    for name, time_s in (("First sound", reached_s(home, "sound")), ("First sync", reached_s(home, "sync"))):
        print(f"{name:<13}{'not yet on this boot' if time_s is None else f'{time_s:.1f} s'}")
    print("Counted from the kernel's start. Add the firmware's time before it, which needs a stopwatch.")


def list_recordings(args: Namespace) -> None:
    """list the playable recordings, in play order"""
    from newscomm_device.store.journal import Journal
    from newscomm_device.store.shelf import load_shelf

    home = Home(args.home)
    _settings(home)
    shelf = load_shelf(home)
    history = Journal(home).history.reconciled_with(shelf)
    for entry in filter(shelf.allows, shelf.entries):
        listening = history.of(entry.id)
        if args.json:
            print_json(
                id=entry.id,
                source=entry.source,
                title=entry.title,
                duration_s=entry.duration_s,
                position_s=round(listening.position_s, 3),
                verdict=listening.verdict,
                kept=listening.kept,
            )
        else:
            labels = [listening.verdict] * (listening.verdict != "none") + ["kept"] * listening.kept
            place = f"{clock(listening.position_s)} of {clock(entry.duration_s)}"
            print(f"{place:>18}  {entry.source}: {entry.title}", *(f"({label})" for label in labels))
    if (held := sum(not shelf.allows(entry) for entry in shelf.entries)) and not args.json:
        print(f"{held} held back until the server has checked them against the bleep list.")
    if not (shelf.entries or args.json):
        print("The box is empty. `newscomm device sync` fetches recordings.")


def simulate(args: Namespace) -> None:
    """play in this terminal, with a drawn display and keyboard keys"""
    from newscomm_device.simulator import script
    from newscomm_device.simulator.bench import on_the_bench

    home = Home(args.home)
    settings = _settings(home)
    if args.keys is not None:
        steps = script.parse(args.keys)
        with on_the_bench(home, args.record, settings.display.backlight_s) as bench:
            for shown in script.perform(bench, steps):
                print_json(**shown)
    elif sys.stdin.isatty() and sys.stdout.isatty():
        from newscomm_device.simulator.terminal import interact

        with on_the_bench(home, args.record, settings.display.backlight_s) as bench:
            interact(bench, home, settings, args.caption)
    else:
        raise NewsCommError('the simulator needs a terminal, or a script such as --keys "wait:2 next"')


def hear(args: Namespace) -> int:
    """show what the box would make of these sound files, if they were said to it"""
    from newscomm_device.checks.hear import hear

    return hear(Home(args.home), args.files, args.expect, as_json=args.json)


def _settings(home: Home) -> Settings:
    if not home.settings.exists():
        raise NewsCommError(f"no box at {home.root}; make one with: newscomm device init --server TARGET")
    return load_settings(home.settings, Settings)
