"""Many visitors step through one `dagtui serve` at once, over SSH on loopback. Linux only.

Run it with `python -m benchmarks.visitors [COUNT]`. Each visitor's screen is emulated, and every step must show on it.
"""

import asyncio
import re
import sys
import time
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from statistics import mean, median, quantiles
from tempfile import TemporaryDirectory

from tests.client.projects import descendants, eventually, still_running
from tests.serve.visitors import DOWN, LEFT, RIGHT, SAMPLES, UP, serving, visiting

RUNS, STEPS = 200, 20
SERVED = (SAMPLES / "deploy_pipeline.py", "--now", "2026-02-05T12:00", "--last", RUNS)
SIZE = (120, 36)
KEYS = {"←": LEFT, "→": RIGHT, "↑": UP, "↓": DOWN, "m": "m", "u": "u", "?": "?"}
QUIET, PAUSE, PATIENCE = 1.0, 0.5, 600  # seconds


async def reaches(visitor, run):
    async with asyncio.timeout(PATIENCE):
        while f"run {run} of {RUNS}" not in visitor.line(0):
            assert await visitor.take(), visitor.text


async def settles(visitor):
    with suppress(TimeoutError):
        while await asyncio.wait_for(visitor.take(), QUIET):
            pass


async def bytes_for_each_key(server):
    async with visiting(server, SIZE) as visitor:
        await reaches(visitor, RUNS)
        await settles(visitor)
        sizes = {"first screen": len(visitor.received)}
        await visitor.press(LEFT * 2)  # away from the latest run, whose reasons differ
        await settles(visitor)
        for name, keys in KEYS.items():
            before = len(visitor.received)
            await visitor.press(keys)
            await settles(visitor)
            sizes[name] = len(visitor.received) - before
        return sizes


async def steps(visitor, delay):
    """Back one key at a time, then forward again with all the keys in one burst. The time that each step took."""
    await asyncio.sleep(delay)
    times = []
    for step in range(1, STEPS + 1):
        began = time.perf_counter()
        await visitor.press(LEFT)
        await reaches(visitor, RUNS - step)
        times.append(time.perf_counter() - began)
        await asyncio.sleep(PAUSE - times[-1])
    await visitor.press(RIGHT * STEPS)
    await reaches(visitor, RUNS)
    return times


def megabytes(pids):
    """Proportional set size, which counts a shared page once."""
    total = 0
    for pid in pids:
        with suppress(OSError):
            total += int(re.search(r"Pss: +(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text())[1])
    return total / 1024


async def crowd(server, count):
    async with AsyncExitStack() as stack:
        began = time.perf_counter()
        visitors = await asyncio.gather(*(stack.enter_async_context(visiting(server, SIZE)) for _ in range(count)))
        await asyncio.gather(*(reaches(visitor, RUNS) for visitor in visitors))
        print(f"{count} visitors came at once; the last saw the grid after {time.perf_counter() - began:.1f} s")
        await asyncio.gather(*map(settles, visitors))
        stepped = await asyncio.gather(*(steps(each, PAUSE * place / count) for place, each in enumerate(visitors)))
        await asyncio.gather(*map(settles, visitors))
        async with asyncio.timeout(PATIENCE):
            while len({visitor.text for visitor in visitors}) > 1:
                await asyncio.gather(*map(settles, visitors))
        times = [1000 * seconds for each in stepped for seconds in each]
        family = descendants(server.process.pid)
        print(f"{2 * len(times)} keys were sent, none was lost, and all {count} screens end up the same")
        print(f"key to screen: median {median(times):.0f} ms, 95th percentile {quantiles(times, n=20)[-1]:.0f} ms")
        print(f"for each visitor: {megabytes(family) / count:.0f} MB in {len(family) / count:g} processes", end=", ")
        print(f"{mean(len(visitor.received) for visitor in visitors) / 1000:.0f} kB received")
        print(f"the server itself: {megabytes([server.process.pid]):.0f} MB")
    eventually(lambda: not still_running(family))


async def main(count=20):
    with TemporaryDirectory() as home, serving(Path(home), *SERVED, "--visitors", count + 1) as server:
        sizes = await bytes_for_each_key(server)
        print(f"bytes at {SIZE[0]}x{SIZE[1]}:", ", ".join(f"{name} {size}" for name, size in sizes.items()))
        await crowd(server, count)


if __name__ == "__main__":
    asyncio.run(main(*map(int, sys.argv[1:])))
