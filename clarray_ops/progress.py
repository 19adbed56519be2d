"""The progress bar of the commands. It shows on a terminal only."""

from __future__ import annotations

import shutil
import sys

BAR_WIDTH = 30


def draw_bar(share: float, label: str) -> None:
    draw(f"[{'#' * round(share * BAR_WIDTH):<{BAR_WIDTH}}] {share:4.0%} {label}")


def draw(line: str) -> None:
    """Over the terminal's current line."""
    if sys.stderr.isatty():
        width = shutil.get_terminal_size().columns - 1
        print(f"\r{line[:width]:<{width}}\r", end="", file=sys.stderr, flush=True)
