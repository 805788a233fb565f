"""The methods of agents that see a screen. They need `Access.VISION`, so they apply to no other system.

Start with `perturbation`.
"""
