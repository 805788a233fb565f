"""The vocabulary that the oracle, the methods, sessions and views share."""
