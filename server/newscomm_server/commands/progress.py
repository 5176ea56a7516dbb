"""A progress bar that shows only on a terminal, and only for slow work."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float], object]]:
    layout = "{desc:.40} {percentage:3.0f}% {bar} {remaining} left"
    with tqdm(desc=title, total=100, bar_format=layout, delay=1, leave=False, disable=None) as bar:
        yield lambda share: bar.update(int(share * 100) - bar.n)
