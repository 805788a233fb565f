"""The Television Interface Adaptor, which draws the playfield, two players, two missiles and a ball.

Start at `tia.py`, for what each register does. `motion.py` places the objects, `shapes.py` says which pixels
they cover, `beam.py` when those are drawn, and `painter.py` turns them into colours and collisions.
`sound.py` has the two sound channels.
"""
