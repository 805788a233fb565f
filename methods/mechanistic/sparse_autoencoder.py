from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated

import numpy as np

from core.study.causes import Cause
from core.study.recordings import Recordings, cached_fit
from methods.api import About, Access, Subject, Subspace, method
from methods.components import Components, no_components, scale_of, training_values, unseen_values
from methods.extras import number
from methods.observing import is_rotated

_BATCH, _RATE = 128, 0.01


@method(
    "sparse_autoencoder",
    tradition="mechanistic",
    access=Access.OBSERVE,
    paper="Cunningham et al. 2023; Bricken et al. 2023",
    claim="variable",
)
def sparse_autoencoder(
    subject: Subject,
    *,
    expansion: Annotated[int, About("Features for each cell that varies.", 1, 32)] = 2,
    sparsity: Annotated[float, About("The weight of the L1 penalty.", 0, 100)] = 1.0,
    steps: Annotated[int, About("Steps of training.", 1, 1_000_000)] = 1000,
) -> Subspace:
    """Learn more features than there are cells, few active at once, and credit those that predict the output.

        c = relu(A E + e), A = z(X) less a learnt centre;
        loss = norm(c D - A)² + sparsity*sum(c), norm(D_k) = 1;
        w = share(|ridge(z(c), Y)|)

    The subspace is that of up to 8 features, picked one by one for what they add to the prediction, and read
    with the linear map nearest to their encoder. L0 and reconstruction are measured on the test episodes, and
    dead features are not resampled. Features are learnt from what occurs together, not from what the program
    does.
    """
    settings = is_rotated(subject), expansion, sparsity, steps, int(subject.rng.integers(2**31))
    features = _train(subject.recordings(), subject.causes, *settings, progress=subject.progress)
    active = features.encode(unseen_values(subject)) > 0
    extras = {"L0": number(active.sum(axis=1).mean()), "dead features": number((~active.any(axis=0)).sum())}
    return features.read_out(subject, **extras)


@contextmanager
def _one_thread() -> Iterator[None]:
    """On matrices this small, torch's threads only wait for one another: for minutes, on a busy machine."""
    import torch

    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)


@cached_fit
@_one_thread()
def _train(
    play: Recordings,
    causes: tuple[Cause, ...],
    pooled: bool,
    expansion: int,
    sparsity: float,
    steps: int,
    seed: int,
    *,
    progress: Callable[[float], None],
) -> Components:
    import torch
    from torch.nn.functional import normalize

    values = training_values(play, causes, stride=1)
    varying = np.ptp(values, axis=0) > 0
    if not varying.any():
        return no_components(len(causes))
    mean, scale, rng = values.mean(axis=0), scale_of(play, causes, pooled), np.random.default_rng(seed)
    data = torch.tensor(((values - mean) / scale)[:, varying], dtype=torch.float32).contiguous()
    start = normalize(torch.tensor(rng.normal(size=(expansion * data.shape[1], data.shape[1]))).float())
    weights = [start.T / expansion, torch.zeros(len(start)), start, torch.zeros(data.shape[1])]
    encoder, bias, decoder, centre = (each.requires_grad_() for each in weights)
    optimiser = torch.optim.AdamW([bias, decoder, centre], weight_decay=0, foreach=True)
    # Without decay, the weights of cells that rarely move stay random, and misfire in other episodes.
    optimiser.add_param_group({"params": [encoder], "weight_decay": 0.5})
    for step in range(steps):
        progress(step / steps)
        batch = data.index_select(0, torch.from_numpy(rng.integers(len(data), size=_BATCH))) - centre
        codes = (batch @ encoder + bias).relu()
        loss = (codes @ normalize(decoder) - batch).square().sum() + sparsity * codes.sum()
        for group in optimiser.param_groups:
            group["lr"] = _RATE * min(1, 5 * (1 - step / steps))
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()

    atoms = np.zeros((len(start), len(causes)))
    atoms[:, varying] = normalize(decoder).detach().numpy()
    mean[varying] += centre.detach().numpy() * scale[varying]
    matrix, offset = encoder.detach().numpy(), bias.detach().numpy()
    return Components(atoms, mean, scale, lambda x: np.maximum(x[:, varying] @ matrix + offset, 0))
