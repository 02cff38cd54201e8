"""What every peer's agent shares: its one tool, and its side of the talk with the benchmark."""

import os
import sqlite3
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

DATABASE = os.environ["BENCH_DATABASE"]
MODEL = os.environ["BENCH_MODEL"]
FULL_SYNC = 2


def read_file(path: str) -> str:
    """Returns the text of a file."""
    return Path(path).read_text(encoding="utf-8")


def require_full_sync(connection: sqlite3.Connection) -> None:
    """The peers leave this to how SQLite was built, and a build that syncs less would flatter them."""
    (level,) = connection.execute("PRAGMA synchronous").fetchone()
    if level < FULL_SYNC:
        sys.exit(f"This SQLite does not sync every commit: its `synchronous` is {level}.")


def serve(run: Callable[[str], object]) -> None:
    """Each line of input is a number of runs to make at once, and is answered when all of them have ended."""
    for batch, line in enumerate(sys.stdin):
        prompts = [f"Read files, task {batch}.{index}" for index in range(int(line))]
        with ThreadPoolExecutor(len(prompts)) as threads:
            for outcome in [threads.submit(run, prompt) for prompt in prompts]:
                outcome.result()
        print("ended", flush=True)
