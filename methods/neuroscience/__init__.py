"""The analyses of systems neuroscience, after Jonas and Kording (2017)."""
