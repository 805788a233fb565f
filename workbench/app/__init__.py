"""The window: it wires the views of `widgets` to the models of `core`."""
