"""A class on one server, over websockets on loopback: `python -m benchmarks.load`."""

import argparse
import asyncio
import random
import time

import numpy as np
import psutil

from benchmarks.responsiveness import YARDSTICK
from benchmarks.visitor import Visitor
from tests.replicas import behind_nginx, find_nginx
from tests.serving import serve

ARRIVAL_SECONDS = 5
PAUSE_SECONDS = 2
# By name: a link, and the controls that its visitors change. The two lessons on Kernels have the
# dearest scenes, with many stops.
LINKS = {
    "Explore": ("/", "noise"),
    "Iris": ("/?data=Iris", "noise"),
    "Kernel-trick": ("/kernels?part=Kernel+trick", "noise"),
    "Distributions": ("/kernels?part=Distributions", "rho"),
    "Few-samples": ("/pitfalls?guess=skip", "features"),
    "Invariances": ("/invariances", "samples"),
    "By-hand": ("/by_hand", "y"),
    "Your-data": ("/your_data", "images"),
    "Two-sliders": ("/", "noise translation"),
}


async def crowd(url, link, keys, size, seconds):
    """`size` visitors arrive within 5 s, and then each keeps changing a control for `seconds`."""
    arrivals, changes, errors = [], [], []
    visitors = [Visitor(url, link) for _ in range(size)]
    warm_up = Visitor(url, link)
    await warm_up.arrive()
    await warm_up.leave()

    async def arrive(visitor, index):
        await asyncio.sleep(ARRIVAL_SECONDS * index / size)
        arrivals.append(await visitor.arrive())

    async def remain(visitor, index):
        chance, end = random.Random(index), time.monotonic() + seconds
        await asyncio.sleep(chance.uniform(0, PAUSE_SECONDS))
        held = None
        while time.monotonic() < end:
            key = chance.choice(keys.split())
            # Moving one slider outdates the other's frames.
            if held not in (None, key):
                changes.append(await visitor.reach_for(key))
            changes.append(await visitor.move(held := key, chance))
            await asyncio.sleep(PAUSE_SECONDS * chance.uniform(0.5, 1.5))
        changes.extend(visitor.rests)
        await visitor.leave()

    for phase in (arrive, remain):
        tasks = [asyncio.wait_for(phase(v, i), seconds + 60) for i, v in enumerate(visitors)]
        errors += filter(None, await asyncio.gather(*tasks, return_exceptions=True))
    return arrivals, changes, errors


def row(name, times, errors):
    """Returns the p95 until the score, and until the run's end."""
    medians, p95s = 1000 * np.percentile(times, [50, 95], axis=0)
    cells = (f"{median:.0f}, {p95:.0f}" for median, p95 in zip(medians, p95s, strict=True))
    print(f"| {name} | {len(times)} | {' | '.join(cells)} | {len(errors)} |", flush=True)
    return p95s


def lecture(name, server, link, size, seconds):
    arrivals, changes, errors = asyncio.run(crowd(server.url, *link, size, seconds))
    row(f"{name}: {size} arrive within {ARRIVAL_SECONDS} s", arrivals, errors)
    return row(f"{name}: {size} make changes", changes, errors)


async def memory_by_minute(server, minutes):
    """100 visitors stay, each on a link of their own, and keep moving two sliders in turn."""
    end = time.monotonic() + 60 * minutes

    async def wander(chance):
        data = chance.choice(["Small+X", "Blob", "Ring", "Iris"])
        link = f"/?data={data}&representation=Rotate&angle={chance.randrange(360)}"
        await asyncio.sleep(chance.uniform(0, 30))
        await (visitor := Visitor(server.url, link)).arrive()
        while time.monotonic() < end:
            await visitor.reach_for(key := chance.choice(["noise", "translation"]))
            for _ in range(10):
                await visitor.move(key, chance)
                await asyncio.sleep(chance.uniform(2, 8))
        await visitor.leave()

    everyone = asyncio.gather(*(wander(random.Random(index)) for index in range(100)))
    for minute in range(1, minutes + 1):
        await asyncio.sleep(60)
        size = psutil.Process(server.process.pid).memory_info().rss / 2**20
        print(f"Minute {minute}: {size:.0f} MB", flush=True)
    await everyone


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=30, choices=range(1, 301), metavar="1-300")
    parser.add_argument("--quick", action="store_true", help="only the comparison of 100 visitors")
    parser.add_argument("--memory", type=int, choices=range(1, 61), metavar="MINUTES")
    parser.add_argument("--visitors", type=int, default=100, choices=range(1, 201), metavar="1-200")
    parser.add_argument("--only", nargs="+", choices=LINKS, default=list(LINKS))
    options = parser.parse_args()
    if options.memory:
        with serve() as server:
            asyncio.run(memory_by_minute(server, options.memory))
        return
    print("| Load | Runs | Score: median, p95 (ms) | With frames | Errors |\n|---|---|---|---|---|")
    notes, size = [], options.visitors
    for name in options.only:
        # A shared machine's speed drifts, so each page gets a yardstick of its own.
        with serve(YARDSTICK) as server:
            floor = lecture("One slider", server, LINKS["Explore"], size, options.seconds)
        with serve() as server:
            # A second class finds the first one's scenes and frames in the cache.
            for label in (f"{name}, cold", f"{name}, warm"):
                score, whole = lecture(label, server, LINKS[name], size, options.seconds) / floor
                notes.append(f"{label}, p95 ratio: {score:.1f}×, and {whole:.1f}× with frames")
    if not options.quick and find_nginx():
        with behind_nginx() as (proxy, _):
            lecture("Two replicas behind nginx", proxy, LINKS["Explore"], 200, options.seconds)
    print("", *notes, sep="\n")


if __name__ == "__main__":
    main()
