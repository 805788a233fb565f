"""Tasks and truths as files, so that any program's explanations can be scored with no ROM."""
