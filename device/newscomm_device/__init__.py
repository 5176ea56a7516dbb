"""The box: player, hardware adapters, store, sync and simulator."""
