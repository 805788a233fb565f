"""Qt views. Each shows the data it is given and emits what the user asked for."""
