"""One row minus another, game by game."""

from matplotlib.figure import Figure

from core.reporting.pairing import ALL_GAMES, PairedRows
from core.reporting.tabulating import clipped
from workbench.batch.export.report.drawing import ReportFigure
from workbench.batch.export.report.figures import BLUE, GREY, INK, ORANGE, PAGE, Room, styled

_LEFT, _BELOW, _ABOVE, _CAPTION = 0.8, 1.15, 0.15, 0.2  # Inches.


def draw_pair(pair: PairedRows, room: Room = PAGE) -> ReportFigure:
    with styled():
        width, height = room.width, max(room.height or 4.2, 2.6)
        figure = Figure((width, height))
        axes = figure.add_axes(
            (_LEFT / width, _BELOW / height, 0.99 - _LEFT / width, 1 - (_BELOW + _ABOVE) / height)
        )
        leads = [pair.overall, *pair.games.values()]
        colours = [
            INK,
            *(BLUE if it.difference > 0 else ORANGE if it.difference else GREY for it in leads[1:]),
        ]
        places = [-1, *range(1, len(leads))]
        axes.axhline(0, color=GREY, linewidth=0.8)
        if pair.overall.interval:
            axes.axhspan(*pair.overall.interval, color=GREY, alpha=0.18, linewidth=0)
        for place, lead, colour in zip(places, leads, colours, strict=True):
            if lead.interval:
                axes.plot([place, place], lead.interval, color=colour, linewidth=2, alpha=0.45)
            axes.plot(place, lead.difference, "D" if place < 0 else "o", color=colour, markersize=5.5)
        names = [ALL_GAMES, *(clipped(game, 16) for game in pair.games)]
        step = int(len(names) * 0.13 / (width - _LEFT)) + 1
        axes.set_xticks(
            places[::step], names[::step], size=7.5, rotation=60, ha="right", rotation_mode="anchor"
        )
        axes.set(xlim=(-2, len(leads)), ylabel="Difference")
        axes.margins(y=0.16)
        axes.grid(axis="y")
        low, high = axes.get_ylim()
        clear = _CAPTION * (high - low) / (height - _BELOW - _ABOVE)
        axes.set_yticks([tick for tick in axes.get_yticks() if low + clear < tick < high - clear])
        for title, at, side, colour in zip(
            pair.titles, (0.99, 0.01), ("top", "bottom"), (BLUE, ORANGE), strict=True
        ):
            words = f"{'↑' if side == 'top' else '↓'} {clipped(title, 46)} has the higher {pair.measure}"
            axes.text(0.5, at, words, color=colour, ha="center", va=side, transform=axes.transAxes)
        return ReportFigure(figure, pair.rows(), styled)
