"""Views of a recovered graph beside a true one."""
