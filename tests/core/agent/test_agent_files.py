import hashlib
import io
import json
import pickle
import zipfile
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import safetensors.torch
import stable_baselines3
import torch
from torch import nn

import workbench as wb
from core.agent import sources
from core.agent.agent import Agent
from core.agent.loading import load_agent
from core.agent.network import Network
from core.agent.saving import save_agent
from core.support.errors import WorkbenchError
from tests.support.agents import FOLDER, baby_a3c_weights, needs_baby_a3c, small_agent
from tests.support.serving import serving

STACKS = np.random.default_rng(0).integers(256, size=(3, 4, 84, 84), dtype=np.uint8)


class Frames(gymnasium.Env):
    observation_space = gymnasium.spaces.Box(0, 255, (4, 84, 84), np.uint8)
    action_space = gymnasium.spaces.Discrete(6)


def sb3_file(folder, algorithm, **options):
    small = {"DQN": {"buffer_size": 1}, "PPO": {"n_steps": 64}}.get(algorithm, {})
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(nn.init, "orthogonal_", lambda weights, gain: weights)  # It takes seconds.
        options = {"features_extractor_kwargs": {"features_dim": 16}} | options
        model = getattr(stable_baselines3, algorithm)("CnnPolicy", Frames(), policy_kwargs=options, **small)
    model.save(folder / "model.zip")
    return model, folder / "model.zip"


def saved(content):
    torch.save(content, stream := io.BytesIO())
    return stream.getvalue()


def played(agent, game, frames=60):
    console = wb.Console(game)
    for _ in range(frames):
        console.step(agent.act(console))
    return agent.memory


@pytest.mark.parametrize(
    ("algorithm", "options"),
    [("PPO", {}), ("A2C", {}), ("DQN", {}), ("PPO", {"share_features_extractor": False})],
)
def test_stable_baselines_predicts_the_same(algorithm, options, tmp_path):
    model, path = sb3_file(tmp_path, algorithm, **options)
    ours, stacks = load_agent(path).network(torch.tensor(STACKS) / 255), torch.tensor(STACKS)
    assert ours.logits.argmax(1).tolist() == model.predict(STACKS, deterministic=True)[0].tolist()
    if algorithm == "DQN":
        assert torch.allclose(ours.logits, model.q_net(stacks), atol=1e-6)
    else:
        theirs = model.policy.get_distribution(stacks).distribution.probs
        assert torch.allclose(ours.logits.softmax(1), theirs, atol=1e-6)
        values = model.policy.predict_values(stacks)[:, 0]
        assert ours.value.isnan().all() if options else torch.allclose(ours.value, values, atol=1e-6)


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"net_arch": [8]}, "has the shape"),
        ({"net_arch": [16]}, "no place for"),
        ({"normalize_images": False}, "scaling"),
    ],
)
def test_a_stable_baselines_network_that_would_be_misread_is_refused(options, reason, tmp_path):
    with pytest.raises(WorkbenchError, match=reason):
        load_agent(sb3_file(tmp_path, "A2C", **options)[1])


@pytest.mark.parametrize("dqn", [True, False])
def test_cleanrl_checkpoints_give_their_networks_outputs(dqn, tmp_path):
    convolutions = nn.Conv2d(4, 32, 8, 4), nn.Conv2d(32, 64, 4, 2), nn.Conv2d(64, 64, 3)
    body = [part for each in convolutions for part in (each, nn.ReLU())]
    body += [nn.Flatten(), nn.Linear(3136, 16), nn.ReLU()]
    head = nn.Linear(16, 4)
    parts = {"network": nn.Sequential(*body, head)}
    if not dqn:
        parts = {"network": nn.Sequential(*body), "actor": head, "critic": nn.Linear(16, 1)}
    (run := tmp_path / "BreakoutNoFrameskip-v4__dqn_atari__1__1700000000").mkdir()
    torch.save(nn.ModuleDict(parts).state_dict(), run / "dqn_atari.cleanrl_model")
    agent, inputs = load_agent(run / "dqn_atari.cleanrl_model"), torch.tensor(STACKS) / 255
    assert torch.allclose(agent.network(inputs).logits, nn.Sequential(*body, head)(inputs), atol=1e-6)
    assert (agent.game, agent.network.q_values, agent.style.padding) == ("breakout", dqn, "first")


def c51_weights():
    convolutions = nn.Conv2d(4, 32, 8, 4), nn.Conv2d(32, 64, 4, 2), nn.Conv2d(64, 64, 3)
    body = [part for each in convolutions for part in (each, nn.ReLU())]
    network = nn.Sequential(*body, nn.Flatten(), nn.Linear(3136, 16), nn.ReLU(), nn.Linear(16, 4 * 5))
    return network, network.state_dict(prefix="network.") | {"atoms": torch.linspace(-10, 10, 5)}


def test_the_q_values_of_cleanrls_c51_are_the_means_of_its_distributions(tmp_path):
    network, weights = c51_weights()
    (path := tmp_path / "c51.cleanrl_model").write_bytes(
        saved({"model_weights": weights, "args": {"seed": 1}})
    )
    agent, inputs = load_agent(path, "breakout"), torch.tensor(STACKS) / 255
    odds = network(inputs).detach().exp().numpy()
    expected = [[np.average([-10, -5, 0, 5, 10], weights=each) for each in np.split(row, 4)] for row in odds]
    assert agent.network(inputs).logits.numpy() == pytest.approx(np.array(expected), abs=1e-5)
    assert played(agent, "breakout").logits


@pytest.mark.parametrize(
    "wrapped",
    [
        lambda weights: {
            "model": weights,
            "optimizer": {"state": {}, "param_groups": []},
            "args": {},
            "step": 4,
        },
        lambda weights: {f"_orig_mod.{name}": tensor for name, tensor in weights.items()},
        lambda weights: {f"module.{name}": tensor for name, tensor in weights.items()},
    ],
    ids=["beside an optimiser", "compiled", "distributed"],
)
def test_weights_load_however_training_saved_them(wrapped, tmp_path):
    (tmp_path / "plain.pt").write_bytes(saved(weights := baby_a3c_weights()))
    (tmp_path / "wrapped.pt").write_bytes(saved(wrapped(weights)))
    assert load_agent(tmp_path / "wrapped.pt").digest == load_agent(tmp_path / "plain.pt").digest


def test_a_zip_loads_by_the_name_that_it_was_saved_under(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.zip").write_bytes(zipped(policy_pth=saved(baby_a3c_weights())))
    assert load_agent("mine").source == str(tmp_path / "mine.zip")


def test_baby_a3c_is_four_convolutions_and_a_gru_that_carries_over(tmp_path):
    (tmp_path / "model.tar").write_bytes(saved(weights := baby_a3c_weights()))
    agent, console, hidden = load_agent(tmp_path / "model.tar"), wb.Console("pong"), torch.zeros(1, 256)

    def of(layer, *parts):
        return [weights[f"{layer}.{part}"] for part in parts or ("weight", "bias")]

    for _ in range(12):
        if not agent.memory.planned:
            flowing = agent.preprocessing(torch.tensor(console.screen_rgb))[None] / 255
            for n in range(1, 5):
                flowing = nn.functional.elu(torch.conv2d(flowing, *of(f"conv{n}"), stride=2, padding=1))
            hidden = torch.gru_cell(
                flowing.view(1, 800), hidden, *of("gru", "weight_ih", "weight_hh", "bias_ih", "bias_hh")
            )
        console.step(agent.act(console))
        logits, value = (
            nn.functional.linear(hidden[0], *of(head)) for head in ("actor_linear", "critic_linear")
        )
        assert [*agent.memory.logits, agent.memory.value] == pytest.approx(
            logits.tolist() + value.tolist(), abs=1e-6
        )


def test_a_saved_agent_plays_as_before(tmp_path):
    save_agent(agent := small_agent(), tmp_path / "mine.safetensors")
    again = load_agent(tmp_path / "mine.safetensors")
    assert (again.name, again.game, again.digest) == ("mine", "rally", agent.digest)
    assert played(again, "rally") == played(agent, "rally")


@pytest.mark.parametrize("layer", [nn.Softplus(), nn.ELU(alpha=2), nn.Conv2d(4, 4, 1, dilation=2)], ids=str)
def test_a_layer_that_would_come_back_changed_is_not_saved(layer, tmp_path):
    agent = Agent(Network({"all": nn.Sequential(layer, nn.Flatten(), nn.Linear(4 * 84 * 84, 4))}))
    with pytest.raises(WorkbenchError, match="cannot be saved"):
        save_agent(agent, tmp_path / "mine.safetensors")
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ('"Tanh"', '"Module"', "cannot be made"),
        ('"hidden_size": 8', '"hidden_size": 80000', "has the shape"),
        ('"padding": [0, 0]', '"padding": [60000, 60000]', "padding over"),
        ('"stack": 2', '"stack": 3', "fails on an input of 3×20×20"),
        ('"stack": 2', '"stack": "many"', "wrong at style.stack"),
        ('"size": [20, 20]', '"size": [20, 2000000]', "size must be from"),
    ],
)
def test_a_wrong_description_is_refused(old, new, reason, tmp_path):
    save_agent(agent := small_agent(), path := tmp_path / "mine.safetensors")
    with safetensors.safe_open(path, "pt") as file:
        metadata = {key: text.replace(old, new) for key, text in file.metadata().items()}
    path.write_bytes(safetensors.torch.save(agent.network.state_dict(), metadata))
    with pytest.raises(WorkbenchError, match=reason):
        load_agent(path)


class Touching:
    """Unpickling it makes a file."""

    def __reduce__(self):
        return Path.touch, (Path("touched"),)


def zipped(**members):
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for name, data in members.items():
            archive.writestr(name.replace("_", "."), data)
    return stream.getvalue()


def changed(name, tensor):
    return saved(
        {key: each for key, each in (baby_a3c_weights() | {name: tensor}).items() if each is not None}
    )


BAD_FILES = {
    "empty": (lambda: b"", "damaged"),
    "a web page": (lambda: b"<html>Not found</html>", "damaged"),
    "text": (lambda: b"version https://git-lfs.github.com/spec/v1\n", "damaged"),
    "cut": (lambda: saved(baby_a3c_weights())[:100_000], "damaged"),
    "cut safetensors": (lambda: safetensors.torch.save(baby_a3c_weights())[:100_000], "cut short"),
    "another zip": (lambda: zipped(readme_txt="Hello"), "damaged"),
    "code": (lambda: saved({"conv1.weight": Touching()}), "could run code"),
    "a bare pickle": (lambda: pickle.dumps(Touching(), 2), "could run code"),
    "code in a zip": (lambda: zipped(policy_pth=saved(Touching()), data=json.dumps({})), "could run code"),
    "a whole module": (lambda: saved(nn.Linear(2, 2)), "could run code"),
    "TorchScript": (lambda: zipped(**{"model/constants_pkl": ""}), "could run code"),
    "a list": (lambda: saved([torch.ones(1)]), "something other than"),
    "two networks": (lambda: saved({"a": baby_a3c_weights(), "b": baby_a3c_weights()}), "of one network"),
    "wrong atoms": (lambda: saved(c51_weights()[1] | {"atoms": torch.ones(3)}), "do not fit its 20 outputs"),
    "another network": (lambda: saved(nn.Linear(2, 2).state_dict()), "neither"),
    "a wrong shape": (
        lambda: changed("conv2.bias", torch.ones(16)),
        r"'conv2.bias' has the shape \(16,\), not \(32,\)",
    ),
    "a missing tensor": (lambda: changed("actor_linear.weight", None), "no tensor 'actor_linear.weight'"),
    "NaN": (lambda: changed("conv1.bias", torch.full((32,), torch.nan)), "finite"),
    "huge": (lambda: changed("actor_linear.weight", torch.ones(1).expand(10**9, 256)), "over 256 MB"),
}


@pytest.mark.parametrize("kind", BAD_FILES)
def test_a_bad_file_gets_one_sentence_and_runs_nothing(kind, tmp_path, monkeypatch):
    make, reason = BAD_FILES[kind]
    monkeypatch.chdir(tmp_path)
    Path("model.pt").write_bytes(make())
    with pytest.raises(
        WorkbenchError, match=f"^'model.pt' cannot be used as an agent, since .*{reason}"
    ) as raised:
        load_agent("model.pt")
    assert ". " not in str(raised.value)
    assert not Path("touched").exists()


def test_an_agent_for_another_game_is_refused(tmp_path):
    (named := tmp_path / "spaceinvaders-v4").mkdir()
    for path in named / "model.80.tar", tmp_path / "unnamed.tar":
        path.write_bytes(saved(baby_a3c_weights()))
    with pytest.raises(WorkbenchError, match="plays space_invaders, not pong"):
        load_agent(named, game="pong")
    with pytest.raises(WorkbenchError, match="has 6 actions and breakout has 4"):
        load_agent(tmp_path / "unnamed.tar").act(wb.Console("breakout"))
    assert played(load_agent(tmp_path / "unnamed.tar"), "pong", 5).logits


def test_a_plug_in_brings_an_agent_and_is_never_run_by_surprise(tmp_path):
    (path := tmp_path / "mine.py").write_text(
        "from core.agent.sources import agent\n"
        "from tests.support.agents import small_agent\n"
        "agent('mine')(lambda: small_agent())\n"
        "agent('wrong')(lambda: 3)\n"
    )
    with pytest.raises(WorkbenchError, match="is code, so load it with"):
        load_agent(path)
    with pytest.raises(WorkbenchError, match="no agent called 'mine'"):
        load_agent("mine")
    wb.load_plugin(path)
    assert (load_agent("mine").source, load_agent("mine").digest) == ("mine", small_agent().digest)
    with pytest.raises(WorkbenchError, match=r"line 4 of mine.py, must return a wb.Agent, not 3"):
        load_agent("wrong")


@pytest.fixture
def server(monkeypatch, tmp_path):
    """Untrained weights stand in for Pong's."""
    data = saved(baby_a3c_weights())
    pinned = sources.PUBLISHED["pong"]._replace(sha256=hashlib.sha256(data).hexdigest())
    monkeypatch.setitem(sources.PUBLISHED, "pong", pinned)
    monkeypatch.setattr(sources, "cache_path", lambda: tmp_path / "caches" / "ours")
    with serving({"pong-v4/model.80.tar": data}, sources.MIRROR_VARIABLE, monkeypatch) as served:
        yield served


def test_a_published_agent_is_fetched_once_and_again_if_damaged(server, caplog):
    with pytest.raises(WorkbenchError, match="not been downloaded"):
        load_agent("pong", download=False)
    assert [load_agent("pong").game for _ in range(2)] == ["pong", "pong"]
    assert len(server.asked) == caplog.text.count("Greydanus") == 1
    (sources.PUBLISHED["pong"].download.folder / sources.FILE).write_bytes(b"")
    assert load_agent("pong").source == "pong"
    assert len(server.asked) == 2


@pytest.mark.parametrize("cause", ["answered 404", "connection failed", "not the expected file"])
def test_a_failed_download_leaves_nothing_and_says_how_to_give_a_path(cause, server, tmp_path):
    server.withheld = 10 * ("connection" in cause)
    server.files = {} if "404" in cause else {name: data[:-1] for name, data in server.files.items()}
    with pytest.raises(WorkbenchError, match=f"{cause}; try again, or give the path"):
        load_agent("pong")
    assert not any(tmp_path.iterdir())


@needs_baby_a3c
def test_the_published_files_are_the_pinned_ones_and_pong_wins(tmp_path):
    for game, published in sources.PUBLISHED.items():
        (tmp_path / "copy").write_bytes((FOLDER / published.folder / sources.FILE).read_bytes())
        assert load_agent(tmp_path / "copy").game == game
    agent, console = load_agent(FOLDER / "pong-v4"), wb.Console("pong")
    for _ in range(1500):
        console.step(agent.act(console))
    assert console.score >= 2  # Random play is 8 behind by then.
