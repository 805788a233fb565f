"""Lives lost, points and collisions in a play, and why each happened.

`happenings` says what an event is, and `log` finds those of a branch. `explaining.explain_stretch` cuts one's
`stretch` of play out, searches its inputs (`escapes`) and its cells (`deciding`), and gives a `report`.
"""
