"""The `newscomm` command. It imports only the subcommand that was asked for."""

import argparse
import io
import json
import logging
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import redirect_stderr, redirect_stdout
from importlib import import_module
from pathlib import Path
from typing import TypeAlias

from newscomm_shared.errors import NewsCommError
from newscomm_shared.files import typed_path
from newscomm_shared.terminal import filtered

# Each module has `configure(parser)`, which adds its arguments and sets `run`.
COMMANDS = {
    "analyze": ("newscomm_server.commands.analyze", "show the pauses, speakers and jumps of audio files"),
    "stories": ("newscomm_server.commands.stories", "list the stories in audio files or captions"),
    "evaluate": ("newscomm_server.commands.evaluate", "score the analysis against references"),
    "summarize": ("newscomm_server.commands.summarize", "join the opening sentences of a file's stories"),
    "find": ("newscomm_server.commands.find", "show where words are said in a file"),
    "bleep": ("newscomm_server.commands.bleep", "copy a file with words bleeped"),
    "feed": ("newscomm_server.commands.feed", "preview a podcast feed or an OPML file"),
    "server": ("newscomm_server.commands.server", "run the library on a workstation"),
    "device": ("newscomm_device.commands", "run, sync or simulate a box"),
    "demo": ("newscomm_server.demo.command", "try a server and a simulated box together"),
}
SERVER_PYTHON = (3, 14)

Subcommands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"
Run = Callable[[argparse.Namespace], int | None]


def add_command(commands: Subcommands, name: str, run: Run, *, side: str) -> argparse.ArgumentParser:
    """Add a subcommand that works in one side's home. The docstring of `run` is its help."""
    parser = commands.add_parser(name, help=run.__doc__, description=run.__doc__)
    add_home(parser, side)
    parser.set_defaults(run=run)
    return parser


def add_home(parser: argparse.ArgumentParser, side: str) -> None:
    variable = f"NEWSCOMM_{side.upper()}_HOME"
    parser.add_argument(
        "--home",
        type=lambda text: typed_path(text).absolute() if text else _usual_home(side),
        default=os.environ.get(variable, ""),
        help=f"the folder of the {side}'s settings and data (default: ${variable}, "
        f"else ~/.local/share/newscomm/{side})",
    )


def _usual_home(side: str) -> Path:
    from platformdirs import user_data_path

    return user_data_path("newscomm") / side


def print_json(**fields: object) -> None:
    print(json.dumps(fields), flush=True)


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A title may hold what the terminal cannot show.
    with redirect_stdout(filtered(sys.stdout)), redirect_stderr(filtered(sys.stderr)):
        return _run(sys.argv[1:] if argv is None else list(argv))


def _run(words: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="newscomm", description="Radio, podcasts and books, by thumb.")
    parser.add_argument("--version", action="store_true", help="print the version")
    parser.set_defaults(run=lambda args: _print_version() if args.version else parser.print_help())
    commands = parser.add_subparsers(metavar="COMMAND")
    logging.basicConfig(format="%(message)s")
    for package in ("newscomm_device", "newscomm_server"):
        logging.getLogger(package).setLevel(logging.INFO)
    try:
        for name, (module, summary) in COMMANDS.items():
            command = commands.add_parser(name, help=summary, description=summary)
            if words[:1] == [name]:
                _check_python(module)
                import_module(module).configure(command)
        args = parser.parse_args(words)
        return args.run(args) or 0
    except ModuleNotFoundError as error:
        install = "pip install '.[device]'" if words[0] == "device" else "make setup"
        return _fail(f"{error.name} is not installed; in NewsComm's folder, run: {install}")
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes again at exit.
        return 1
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except NewsCommError as error:
        return _fail(str(error))
    except KeyboardInterrupt:
        return 130


def _check_python(module: str) -> None:
    """The package also installs on a box's older Python, which cannot even parse the server."""
    if module.startswith("newscomm_server") and sys.version_info < SERVER_PYTHON:
        wanted, found = (".".join(map(str, version[:2])) for version in (SERVER_PYTHON, sys.version_info))
        raise NewsCommError(
            f"this command needs Python {wanted}, and this is {found}; in NewsComm's folder, run: make setup"
        )


def _print_version() -> None:
    from importlib.metadata import version

    print("newscomm", version("newscomm"))


def _fail(message: str) -> int:
    print(f"newscomm: {message}", file=sys.stderr)
    return 1
