"""`newscomm server add-box` and `remove-box`"""

import argparse
import getpass

from newscomm_server.commands.connect import open_library
from newscomm_shared.cli import Subcommands, add_command
from newscomm_shared.errors import NewsCommError


def add_to(commands: Subcommands) -> None:
    adding = add_command(commands, "add-box", add_box, side="server")
    adding.add_argument("name", help="such as: car")
    adding.add_argument("--read-key", metavar="KEY", help="the public key that may read its outbox")
    adding.add_argument("--write-key", metavar="KEY", help="the public key that may write its inbox")
    add_command(commands, "remove-box", remove_box, side="server").add_argument("name")


def add_box(args: argparse.Namespace) -> None:
    """make the exchange folder of a box, or give a box new keys"""
    from newscomm_server.delivery import boxes
    from newscomm_server.delivery.dispatcher import deliver
    from newscomm_server.delivery.ssh_keys import public_keys

    if (args.read_key is None) != (args.write_key is None):
        raise NewsCommError("give both --read-key and --write-key; `newscomm device init` prints them")
    ssh_keys = None if args.read_key is None else public_keys(args.read_key, args.write_key)
    with open_library(args) as library:
        folder = boxes.add_box(library, args.name, ssh_keys)
        deliver(library, args.name)
    print(f"Box {args.name} syncs with {folder}")
    if ssh_keys:
        file = str(library.home.authorized_keys).replace("%", "%%")
        print("Once for all boxes, end /etc/ssh/sshd_config with these lines and reload sshd:")
        print(f'Match User {getpass.getuser()}\n    AuthorizedKeysFile .ssh/authorized_keys "{file}"')


def remove_box(args: argparse.Namespace) -> None:
    """revoke a box's keys and forget its history"""
    from newscomm_server.delivery import boxes

    with open_library(args) as library:
        boxes.remove_box(library, args.name)
    print(f"Box {args.name} is removed, and its keys no longer work.")
