"""`newscomm server fetch-models`"""

import argparse

from newscomm_server.home import Home
from newscomm_shared.cli import Subcommands, add_command


def add_to(commands: Subcommands) -> None:
    add_command(commands, "fetch-models", fetch_models, side="server")


def fetch_models(args: argparse.Namespace) -> None:
    """download the models and the voice now, so that the first recording need not wait"""
    from newscomm_server import models
    from newscomm_server.audio import synthesis

    settings = Home(args.home).settings
    models.fetch_models()
    if settings.voice:
        synthesis.voice_model(settings.voice)
    if settings.whisper:
        models.whisper(settings.whisper)
        models.sentence_encoder()
        models.entailment()
    print("The models are on this machine.")
