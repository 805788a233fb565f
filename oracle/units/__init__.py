"""Unit cartridges: tiny programs with known answers, which show at what a method fails."""
