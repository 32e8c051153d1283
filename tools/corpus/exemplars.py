"""Choosing the exemplars that the default weights carry."""

from dataclasses import replace

import numpy as np
import torch

from stgcn.datasets.store import Store
from stgcn.network.exemplars import Exemplars
from stgcn.network.model import Model
from stgcn.training.banks import bank_of
from stgcn.training.config import Config
from stgcn.training.drawing import Sampler
from stgcn.training.remembering import MOST_EXEMPLARS, drawn, with_details
from tools.corpus import footage

_AS_TRAINED = Config(for_video=True, rotation=0.12, pose_faults=1)
_AS_FILMED = Config(for_video=True, rotation=0.12)


def with_exemplars(model: Model, corpus: Store) -> Model:
    """Half are drawn as in training. The others are real video with no faults added, as users' clips will be."""
    bank = bank_of(corpus, model.layout)
    everything = np.arange(len(corpus))
    row_names = [*model.labels, *model.description.kinds]
    rows = np.array([row_names.index(label) for label in corpus.labels])[corpus.targets]
    is_real = np.array([f"{footage.SOURCE}/" in name for name in corpus.names])

    as_trained = Sampler(bank, _AS_TRAINED, np.ones(len(corpus), bool))
    any_clips = drawn(everything, corpus.weights, MOST_EXEMPLARS // 2)
    real_clips = drawn(everything[is_real], corpus.weights[is_real], MOST_EXEMPLARS // 2)
    detailed = with_details(replace(model, exemplars=None), as_trained, any_clips, rows[any_clips])

    as_filmed = replace(as_trained, config=_AS_FILMED)
    features = torch.cat([as_trained.features(detailed, any_clips), as_filmed.features(detailed, real_clips)])
    return replace(detailed, exemplars=Exemplars(features, torch.from_numpy(rows[np.r_[any_clips, real_clips]])))
