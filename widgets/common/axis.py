"""The axis of every pyqtgraph plot."""

import pyqtgraph as pg


class PlainAxis(pg.AxisItem):
    """Its ticks are the numbers themselves.

    pyqtgraph scales those of a labelled axis by a power of 1,000, and does so even as it is told not to.
    """

    def updateAutoSIPrefix(self) -> None:
        self.picture = None
        self.update()
