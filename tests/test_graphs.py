"""Each operator against its published formula, worked by hand on a small graph; and each one trains."""

from itertools import permutations

import numpy as np
import pytest
import torch

import stgcn
from stgcn import tensor_files
from stgcn.graph import learned
from stgcn.graph.convolution import Graph
from stgcn.graph.fixed import FIXED
from stgcn.graph.nodes import pair_layout, parts_layout, walk_embedding, walk_visits
from stgcn.network.architecture import Architecture
from stgcn.network.model import Description, Model
from stgcn.skeleton.layout import Layout
from tests.support import BODY, QUICK
from tools import springs
from tools.compare_graphs import CHOICES

PATH = Layout.from_dict(
    "path", {"joints": [*"abc"], "bones": {"a": "b", "c": "b"}, "parts": {"ab": ["a", "b"], "bc": ["b", "c"]}}
)
SELF = np.eye(3)
NEIGHBOURS = np.array([[0, 1, 0], [0.5, 0, 0.5], [0, 1, 0]])
R2, R6 = 2**-0.5, 6**-0.5
WALK = [[1 / 2, 1 / 2, 0], [1 / 3, 1 / 3, 1 / 3], [0, 1 / 2, 1 / 2]]
BY_HAND = {
    "none": [SELF],
    "uniform": [WALK],
    "random_walk": [WALK],
    "distance": [SELF, NEIGHBOURS],
    "sage": [SELF, NEIGHBOURS],
    "spatial": [SELF, [[0, 1, 0], [0, 0, 0], [0, 1, 0]], [[0, 0, 0], [0.5, 0, 0.5], [0, 0, 0]]],
    "kipf": [[[1 / 2, R6, 0], [R6, 1 / 3, R6], [0, R6, 1 / 2]]],
    # The Laplacian's largest eigenvalue is 2, so T1 = L - I, and T2 = 2 T1^2 - I.
    "chebyshev": [SELF, [[0, -R2, 0], [-R2, 0, -R2], [0, -R2, 0]], SELF[::-1]],
    "hypergraph": [SELF, [[1 / 2, R2 / 2, 0], [R2 / 2, 1 / 2, R2 / 2], [0, R2 / 2, 1 / 2]]],
    "line": [
        np.eye(5),
        [[0, 0, 0, 1, 0], [0, 0, 0, 0.5, 0.5], [0, 0, 0, 0, 1], [0.5, 0.5, 0, 0, 0], [0, 0.5, 0.5, 0, 0]],
        np.pad([[0, 1], [1, 0]], (3, 0)),
    ],
    "anatomy": [
        SELF, [[0, 1, 0], [0, 0, 0], [0, 1, 0]], [[0, 0, 0], [0.5, 0, 0.5], [0, 0, 0]], NEIGHBOURS,
        [[0, 0, 1], [0, 0, 0], [1, 0, 0]], np.full((3, 3), 1 / 3), SELF, SELF,
    ],
}  # fmt: skip


@pytest.mark.parametrize("name", FIXED)
def test_fixed_graphs(name):
    assert FIXED[name](PATH, 2) == pytest.approx(np.array(BY_HAND[name], float))


@pytest.mark.parametrize(("aggregate", "neighbours"), [("sum", [-2, 20, -2]), ("max", [-2, 30, -2])])
def test_sage_puts_self_beside_the_mean_or_maximum(aggregate, neighbours):
    graph = Graph(PATH, FIXED["sage"](PATH, 1), [], 2, 2, aggregate)
    x = torch.tensor([[1.0, 10], [2, -2], [3, 30]])[None, None]
    assert graph.propagate(graph(x, torch.ones(1, 1)), x)[0, 0].T.tolist() == [[1, 2, 3], neighbours]


def applied(kind, start, features=((1.0, 0), (0, 2), (3, 1)), **parameters):
    """One group's matrix, for features that do not change over time."""
    part = kind(PATH, 1, 3, 2).eval()
    part.load_state_dict(
        {name.replace("_", "."): torch.tensor(value).float() for name, value in parameters.items()}, strict=False
    )
    x = torch.tensor(features).expand(1, 4, 3, 2)
    return part(torch.tensor(start).float()[None, None], x, torch.full((1, 4), 0.25))[0, 0].detach().numpy()


def test_edge_importance_and_the_free_matrix():
    edges = np.arange(9.0).reshape(1, 3, 3)
    assert applied(learned.Importance, NEIGHBOURS, edges=edges) == pytest.approx(
        np.array([[0, 1, 0], [1.5, 0, 2.5], [0, 7, 0]])
    )
    assert applied(learned.Free, SELF, edges=edges) == pytest.approx(np.array([[1, 1, 2], [3, 5, 5], [6, 7, 9]]))


def test_the_spectral_filter():
    vectors = np.array([[0.5, R2, 0.5], [R2, 0, -R2], [0.5, -R2, 0.5]])  # of the eigenvalues 0, 1 and 2
    expected = sum(gain * np.outer(vector, vector) for gain, vector in zip((3, 5, 7), vectors))
    assert applied(learned.Spectral, 0 * SELF, gains=[[[3, 5, 7]]]) == pytest.approx(expected, abs=1e-5)


def test_attention_is_a_softmax_over_neighbours():
    own, other = np.array([1, 0, 3]), np.array([0, -2, -1])  # the features times (1, 0) and times (0, -1)
    expected = np.zeros((3, 3))
    for i, linked in enumerate(([0, 1], [0, 1, 2], [1, 2])):
        weights = [np.exp(max(own[i] + other[j], 0.2 * (own[i] + other[j]))) for j in linked]
        expected[i, linked] = np.divide(weights, sum(weights))
    assert applied(learned.Attention, WALK, project_weight=[[1, 0], [0, -1]]) == pytest.approx(expected, abs=1e-6)


def test_the_per_clip_graph():
    weight = np.zeros((16, 2))
    weight[0, 0], weight[8, 1] = 4, 1  # the query is 4 x the first channel, and the key is the second
    first = np.array([1, -1, 1])  # two channels, centred over the nodes and then normalised, are 1 and -1
    found = applied(learned.PerClip, SELF, project_weight=weight, project_bias=np.zeros(16), gate=[[[0.5]]])
    assert found == pytest.approx(SELF + 0.5 * np.tanh(np.outer(4 * first, -first) / 8), abs=1e-4)


def test_sampled_edges_are_on_as_often_as_the_softmax_says():
    torch.manual_seed(0)
    part = learned.Sampled(PATH, 1, 3, 2)
    part.decide[-1].weight.data.zero_()
    part.decide[-1].bias.data = torch.tensor([0, np.log(3)]).float()
    on = 3 * part(torch.zeros(1), torch.rand(2000, 2, 3, 2), torch.full((2000, 2), 0.5))
    assert set(on.round(decimals=4).unique().tolist()) == {0, 1} and on.mean().item() == pytest.approx(0.75, abs=0.02)


def parameters_without_gradient(learn):
    torch.manual_seed(0)
    network = stgcn.STGCN(BODY, 3, architecture=Architecture(widths=(16,), learn=learn, drop_path=0))
    for parameter in network.parameters():
        parameter.data += 0.1 * torch.randn_like(parameter)  # opens the gates that start shut
    network(torch.rand(2, 1, 4, 13, 3)).square().sum().backward()
    return [name for name, value in network.named_parameters() if value.grad is None or not value.grad.any()]


def test_every_learned_part_gets_a_gradient_in_any_order():
    everything = [*learned.LEARNED]
    orders = [*permutations(everything, 2), *permutations(everything, 3), everything, everything[::-1]]
    for learn in orders:
        assert parameters_without_gradient(learn) == [], learn


def test_format_1_weights_still_attend_over_their_sampled_edges(tmp_path, monkeypatch):
    """Listed before attention, sampled edges only gave it more neighbours, so each row still sums to 1."""
    description = Description(
        labels=("a", "b"),
        layout=BODY.to_dict(),
        architecture=Architecture(widths=(16,), graph="uniform", learn=("sampled", "attention")),
    )
    model = Model.untrained(description)
    model.network.blocks[0].graph.learned["sampled"].decide[-1].bias.data = torch.tensor([0.0, 99]).repeat(8)  # all on
    stored = description.model_dump(include={"labels", "layout", "architecture"}) | {"repeated": ["b"]}
    with monkeypatch.context() as patch:
        patch.setattr(tensor_files, "FORMAT_VERSION", 1)
        tensor_files.write_tensors(tmp_path / "old", "weights", {"model": stored}, model.network.state_dict())
    Model.load(tmp_path / "old").save(tmp_path / "saved again")

    for name in "old", "saved again":
        loaded = Model.load(tmp_path / name)
        matrices = loaded.network.blocks[0].graph(torch.rand(1, 2, 13, 16), torch.full((1, 2), 0.5))
        assert (matrices > 0).all() and torch.allclose(matrices.sum(-1), torch.tensor(1.0))
        assert loaded.description.counted == ("b",)


def test_hidden_springs_are_found_without_edge_labels():
    assert springs.accuracy(steps=1000) > 0.85


def test_random_walks():
    # From a, the walk is at b; then it goes back with weight 1/4, or on with weight 2.
    assert walk_visits(PATH, 4, 0.5, 2)[0] == pytest.approx([1 / 18, 1 / 2, 8 / 18])
    assert walk_visits(PATH, 1, 1, 2) == pytest.approx((NEIGHBOURS + NEIGHBOURS @ NEIGHBOURS) / 2)
    wrist, elbow, ankle = walk_embedding(BODY, 16, 1, 1)[[5, 3, 12]]
    assert wrist @ elbow > wrist @ ankle + 0.5


def test_parts_and_pairs():
    parts = parts_layout(BODY)
    assert {frozenset(parts.joints[i] for i in bone) - {"torso"} for bone in parts.bones} == {
        frozenset([name]) for name in ("head", "left_arm", "right_arm", "left_leg", "right_leg")
    }
    assert pair_layout(PATH).bones == ((0, 1), (2, 1), (3, 4), (5, 4))


def test_sampled_edges_reach_between_two_people():
    torch.manual_seed(0)
    network = stgcn.STGCN(
        BODY, 2, people=2, architecture=Architecture(widths=(16,), learn=("sampled",), pair_graph=True)
    )
    used = []
    network.blocks[0].graph.register_forward_hook(lambda _, __, matrices: used.append(matrices))
    network(torch.rand(4, 2, 8, 13, 3))
    assert used[0].shape == (4, 8, 26, 26) and used[0][:, 0, :13, 13:].any()


@pytest.mark.parametrize("name", CHOICES)
def test_every_choice_trains_saves_and_loads(gestures, tmp_path, name):
    trained = stgcn.train(gestures, tmp_path, config=QUICK | CHOICES[name] | {"steps": 80, "validation": 0})
    assert stgcn.evaluate(gestures, weights=trained.weights).top1 > 0.9
