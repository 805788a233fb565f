"""Well-known explanation methods that have nothing to work on in a game program."""

from typing import NamedTuple


class Inapplicable(NamedTuple):
    id: str
    title: str
    paper: str
    reason: str
    """It follows the word "it"."""


_NO_MAPS = "weights the feature maps of a convolutional layer, and a program has none"

INAPPLICABLE = (
    Inapplicable("cam", "CAM", "Zhou et al. 2016", _NO_MAPS),
    Inapplicable("grad_cam_plus_plus", "Grad-CAM++", "Chattopadhay et al. 2018", _NO_MAPS),
    Inapplicable(
        "attention_rollout",
        "Attention rollout",
        "Abnar & Zuidema 2020",
        "multiplies attention matrices, and a program has none",
    ),
    Inapplicable(
        "viper",
        "VIPER",
        "Bastani et al. 2018",
        "distils an agent's policy into a tree, and the subject here is the game, not a player",
    ),
    Inapplicable(
        "tcav",
        "TCAV",
        "Kim et al. 2018",
        "looks for a concept's direction in a learned representation, and nothing here was learned",
    ),
    Inapplicable(
        "feature_visualisation",
        "Feature visualisation",
        "Olah et al. 2017",
        "optimises an input image for a learned channel, and the screen is an output here, not an input",
    ),
)
