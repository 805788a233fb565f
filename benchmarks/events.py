"""How often an event's escape is found in seeded random play, how long that takes, and whether it holds."""

import statistics
import time

import workbench as wb

GAMES = ("pong", "breakout", "seaquest", "space_invaders", "ms_pacman", "rally")
KINDS = {"losses": (("life", "conceded"), 4), "points": (("point",), 2), "collisions": (("collision",), 1)}
"""With how many of each are explained in a game: the last."""
FRAMES = 2500


def holds(debugger: wb.Debugger, report: wb.EventReport) -> bool:
    """Whether the escape's branch, as the timeline replays it, goes without the event."""
    real, event = debugger.timeline.branch, report.event
    debugger.switch_to(debugger.chronicle.escape_branch(report) or real)
    alike = [it.frame for it in debugger.events(event.kind) if it.objects == event.objects]
    debugger.switch_to(real)
    return not any(report.since <= frame <= event.frame + report.ahead for frame in alike)


def main() -> None:
    print("game, events: explained, escapes found, that hold; median and most CPU seconds")
    for game in GAMES:
        debugger = wb.Debugger(game)
        debugger.autoplay = 0
        debugger.run(FRAMES)
        for title, (kinds, count) in KINDS.items():
            seconds, found = [], []
            for event in debugger.events(*kinds)[-count:]:
                began = time.process_time()
                report = debugger.explain_event(event)
                seconds.append(time.process_time() - began)
                found += [holds(debugger, report)] if report.escape else []
            if seconds:
                times = f"{statistics.median(seconds):.1f} {max(seconds):.1f}"
                print(f"{game}, {title}: {len(seconds)} {len(found)} {sum(found)}; {times}", flush=True)


if __name__ == "__main__":
    main()
