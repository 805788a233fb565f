"""Making sense of a ROM: what its bytes are, who uses them, and a source that assembles to them.

Start with `annotations.Annotations`. `sightings` notes what traced instructions did, `coverage` gathers that
from all that has been played, and `program` joins it with the static walk and with the user's marks.
"""
