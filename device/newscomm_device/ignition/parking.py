"""The steps from ignition off to power off, as a pure function of the pin and the time."""

from dataclasses import dataclass, replace
from typing import Literal

from newscomm_device.settings import IgnitionSettings

Phase = Literal["driving", "cranking", "paused", "syncing", "synced", "halting", "released"]

SAVE_S = 1.0  # For the place to reach the card before sync reads it.
HALT_S = 30.0  # A shutdown that lasts longer has failed, and must not flatten the battery.
RESCUE_S = 120.0  # A miswired pin never reads on. This leaves time to log in and stop the player.


@dataclass(frozen=True)
class Parking:
    phase: Phase = "driving"
    since_s: float = 0.0
    seen_on: bool = False

    @property
    def parked(self) -> bool:
        return self.phase not in ("driving", "cranking")


def advance(
    parking: Parking, settings: IgnitionSettings, now_s: float, *, on: bool, syncing: bool
) -> Parking:
    """Make at most one step, so that the caller sees every phase."""
    if on:
        return Parking("driving", now_s, seen_on=True)
    waited_s = now_s - parking.since_s
    phase: Phase
    match parking.phase:
        case "driving":
            phase = "cranking"
        case "cranking" if waited_s >= settings.crank_s:
            phase = "paused"
        case "paused" if waited_s >= SAVE_S:
            phase = "syncing" if settings.sync_s else "synced"
        case "syncing" if not syncing or waited_s >= settings.sync_s:
            phase = "synced"
        case "synced" if parking.seen_on or waited_s >= RESCUE_S:
            phase = "halting"
        case "halting" if waited_s >= HALT_S:
            phase = "released"
        case _:
            return parking
    return replace(parking, phase=phase, since_s=now_s)
