"""Headless scoring: jobs, and the leaderboard that they add up to."""
