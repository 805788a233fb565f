from methods.api import Access, Attribution, Subject, method


@method(
    "object_saliency",
    tradition="attribution",
    access=Access.VISION | Access.INTERVENE,
    paper="Iyer et al. 2018",
    claim="necessity",
)
def object_saliency(subject: Subject) -> Attribution:
    """Paint one object at a time in the background's colour, and see how far the output falls.

        w_i = (y - f(x without the object on pixel i)) / that object's pixels

    The object map takes the place of the paper's template matching. A painted picture may be one that the
    game never draws, such as a court with no walls.
    """
    rows, masks = subject.vision().without_objects()
    falls = subject.y - subject.rerun(rows)
    return Attribution(
        falls / masks.sum(axis=1).clip(1) @ masks, kind="contribution", baseline="the background"
    )
