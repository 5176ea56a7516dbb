"""Collect a benchmark's verdicts, and print its tables in Markdown."""


class Targets:
    def __init__(self) -> None:
        self._verdicts: list[tuple[bool, str]] = []

    def check(self, met: bool, text: str) -> None:
        self._verdicts.append((met, text))

    def report(self) -> int:
        """Print each verdict, and return the exit status."""
        print()
        for met, text in self._verdicts:
            print("met:   " if met else "MISSED:", text)
        return int(not all(met for met, _ in self._verdicts))


def heading(*cells: object) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
