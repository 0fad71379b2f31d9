"""Measure the app as a person meets it: the real command, in headless Chromium.

Run it on a quiet machine: python benchmarks/live_app.py [FILE] [--minutes 30] [--no-cold]
"""

import argparse
import os
import statistics
import tempfile
import time

from borrowed import Server, Tab, chromium, eventually

import fiberscope as fs

# Timed inside the page, from the click until the status on the screen has changed.
TIME_A_CLICK = """(status, button) => new Promise(resolve => {
  const began = performance.now(), before = status.dataset.state
  new MutationObserver(() => status.dataset.state !== before && resolve(performance.now() - began))
    .observe(status, {attributes: true})
  button.click()
})"""


def row(what, measured):
    print(f"| {what} | {measured} |", flush=True)


def click_seconds(tab, label):
    button = tab.page.get_by_role("button", name=label).first.element_handle()
    return tab.page.locator("[data-state]").evaluate(TIME_A_CLICK, button) / 1000


def start_up(browser, files, name, env=None):
    began = time.perf_counter()
    with Server(*files, env=env) as server:
        tab = Tab(browser, server.url)
        tab.page.wait_for_selector("[data-state]")
        row(f"Command to page, {name}", f"{time.perf_counter() - began:.1f} s")
        tab.page.wait_for_selector("[data-steps]")
        row(f"Command to moving plots, {name}", f"{time.perf_counter() - began:.1f} s")
        tab.close()


def rate(count, seconds):
    """Return how fast a count grows, between two moments at which it changes."""

    def next_change():
        old = count()
        return eventually(lambda: (new := count()) != old and new, pause=0.03), time.perf_counter()

    first, began = next_change()
    time.sleep(seconds)
    last, ended = next_change()
    return (last - first) / (ended - began)


def headless_speed(model, seconds):
    with fs.Sampler(model, draws=fs.limits.MAX_DRAWS // 100, keep=False, seed=1) as sampler:
        sampler.start()
        eventually(lambda: sampler.snapshot().draws)
        return rate(lambda: sampler.snapshot().steps, seconds)


def one_tab(browser, server, headless, seconds):
    tab = Tab(browser, server.url)
    tab.wait_for_state("sampling")
    row("Speed kept", f"{rate(lambda: tab.steps, seconds) / headless:.0%}")
    row("Plot updates a second", f"{rate(lambda: tab.frames, seconds):.1f}")
    pauses = []
    for _ in range(5):
        pauses.append(click_seconds(tab, "Pause"))
        tab.press("Run")
        tab.wait_for_frames(4)
    row("Pause, median and worst", f"{statistics.median(pauses):.2f}, {max(pauses):.2f} s")
    tab.close()
    began = time.perf_counter()
    eventually(server.is_quiet)
    row("Closed tab to idle server", f"{time.perf_counter() - began:.1f} s")


def many_tabs(browser, server, count):
    tabs = []
    for _ in range(count):
        tabs.append(Tab(browser, server.url))
        tabs[-1].wait_for_state("waiting", "warm-up", "sampling")
    waiting = sum(tab.page.locator("[data-state=waiting]").count() for tab in tabs)
    row(f"{count} tabs: waiting for a turn", waiting)
    answers = []
    for tab in tabs:
        answers.append(click_seconds(tab, "Pause"))
        tab.press("Run")
    typical, worst = statistics.median(answers), max(answers)
    row(f"{count} tabs: Pause, median and worst", f"{typical:.2f}, {worst:.2f} s")
    for tab in tabs:
        tab.close()
    eventually(server.is_quiet)


def soak(browser, server, minutes, stretches=6):
    tab = Tab(browser, server.url)
    tab.wait_for_state("sampling")
    tools = tab.page.context.new_cdp_session(tab.page)
    # A frame's processor time in the browser does not depend on what else the machine is doing.
    tools.send("Performance.enable", {"timeDomain": "threadTicks"})

    def browser_seconds():
        metrics = tools.send("Performance.getMetrics")["metrics"]
        return next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")

    for stretch in range(1, stretches + 1):
        seconds, frames = browser_seconds(), tab.frames
        tab.page.wait_for_timeout(60_000 * minutes / stretches)
        frame = 1000 * (browser_seconds() - seconds) / (tab.frames - frames)
        tools.send("HeapProfiler.collectGarbage")
        heap = tools.send("Runtime.getHeapUsage")["usedSize"] / 1e6
        memory = server.process.memory_info().rss / 1e6
        figures = f"server {memory:.0f} MB, browser {heap:.1f} MB, {frame:.0f} ms a frame"
        row(f"After {minutes * stretch / stretches:.1f} minutes", figures)
    row("Console errors and outside requests", len(tab.faults))
    tab.close()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", help="default: the air routes")
    parser.add_argument("--minutes", type=float, default=30, help="of the soak")
    parser.add_argument("--seconds", type=float, default=10, help="of each measured rate")
    parser.add_argument("--tabs", type=int, default=10)
    parser.add_argument("--no-cold", action="store_true", help="skip the start that compiles")
    parser.add_argument("--only-soak", action="store_true")
    arguments = parser.parse_args()
    files = [arguments.file] if arguments.file else []
    model = fs.Model.from_network(fs.read(*files) if files else fs.examples.air_routes())
    headless = headless_speed(model, arguments.seconds)  # this also fills the cache

    print("| Measure | Result |\n|---|---|")
    with chromium() as browser, tempfile.TemporaryDirectory() as no_cache:
        if arguments.only_soak:
            with Server(*files) as server:
                return soak(browser, server, arguments.minutes)
        start_up(browser, files, "cached")
        if not arguments.no_cold:
            start_up(browser, files, "cold", os.environ | {"NUMBA_CACHE_DIR": no_cache})
        with Server(*files) as server:
            one_tab(browser, server, headless, arguments.seconds)
            if arguments.tabs:
                many_tabs(browser, server, arguments.tabs)
            if arguments.minutes:
                soak(browser, server, arguments.minutes)


if __name__ == "__main__":
    main()
