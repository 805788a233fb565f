"""What RAM cells mean: names checked by intervention, and roles found with no names at all."""
