"""The comparison as a figure for a paper, made with no display by `vcs-workbench explain`.

Start at `choosing`, which finds the study. `comparing` runs the methods, and `page` draws them. Under a
claim, `side_by_side` runs them and `panes` draws them. `animation` does either over time.
"""
