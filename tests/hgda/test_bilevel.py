import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from bioner_core.methods.hgda.bilevel import (
    GROUPS,
    WeightedGradient,
    adapted,
    gradients,
    group_losses,
    rate_scale,
)
from bioner_core.methods.hgda.hardness import hardness_weights


@pytest.mark.parametrize(("weight", "encoder"), [(1, [0.5, 0.5]), (0.5, [0.583333, 0.416667])])
def test_each_group_is_weighed_by_its_own_loss(weight, encoder):
    combined = WeightedGradient()
    for tagging, domain in ((3, 1), (1, 3)):
        combined.add({}, group_losses(tagging, domain, weight))
    assert combined.weights("encoder") == pytest.approx(encoder, abs=1e-6)
    assert combined.weights("decoder") == [0.75, 0.25]
    assert combined.weights("classifier") == [0.25, 0.75]


LOSSES = st.lists(st.just(0) | st.floats(1e-6, 1e6), min_size=1, max_size=6)


@given(LOSSES, st.floats(1e-3, 1e3))
def test_weights_are_shares_whatever_the_scale(losses, scale):
    weights = hardness_weights(losses)
    assert min(weights) >= 0
    assert sum(weights) == pytest.approx(1)
    assert hardness_weights([scale * loss for loss in losses]) == pytest.approx(weights)


def combined(losses, episode_gradients):
    result = WeightedGradient()
    for loss, gradient in zip(losses, episode_gradients, strict=True):
        result.add({"encoder.x": gradient}, dict.fromkeys(GROUPS, loss))
    return result.mean["encoder.x"]


@given(LOSSES)
def test_the_running_form_equals_stored_gradients(losses):
    episode_gradients = torch.randn(len(losses), 5, generator=torch.Generator().manual_seed(0))
    stored = torch.tensor(hardness_weights(losses)) @ episode_gradients
    assert torch.allclose(combined(losses, episode_gradients), stored, atol=1e-5)


def test_equal_losses_give_the_uniform_update_exactly_and_one_episode_has_it_all():
    episode_gradients = torch.randn(4, 50)
    for loss in (0.37, 0):
        assert torch.equal(
            combined([loss] * 4, episode_gradients), combined([1] * 4, episode_gradients)
        )
    assert hardness_weights([0.2]) == [1]
    assert torch.equal(combined([0.2], episode_gradients[:1]), episode_gradients[0])


@pytest.mark.parametrize(("uniform", "gradient"), [(False, -1.4), (True, -0.5)])
def test_the_scalar_example_is_first_order(uniform, gradient):
    shared, result, seen = (
        {"encoder.x": torch.zeros((), requires_grad=True)},
        WeightedGradient(),
        [],
    )

    def loss_for(target):
        return lambda parameters: (parameters["encoder.x"] - target) ** 2 / 2

    for support, query in ((2, 3), (-2, -2)):
        parameters = adapted(shared, loss_for(support), steps=1, rates={"encoder": 0.5}, clip=5)
        loss = loss_for(query)(parameters)
        seen.append((parameters["encoder.x"].item(), loss.item()))
        result.add(
            gradients(loss, parameters), dict.fromkeys(GROUPS, 1 if uniform else loss.item())
        )
    assert seen == [(1, 2), (-1, 0.5)]
    (loss := result.as_loss(shared, 1.25)).backward()
    torch.optim.SGD(shared.values(), lr=0.1).step()
    assert loss.item() == 1.25
    assert shared["encoder.x"].item() == pytest.approx(-0.1 * gradient)


def test_the_inner_loop_clips_by_norm():
    shared = {"encoder.x": torch.zeros(2, requires_grad=True)}
    slope = torch.tensor([30.0, 40.0])
    parameters = adapted(
        shared,
        lambda parameters: parameters["encoder.x"] @ slope,
        steps=1,
        rates={"encoder": 1},
        clip=5,
    )
    assert parameters["encoder.x"].tolist() == pytest.approx([-3, -4])


def test_the_papers_rates():
    rates = [1e-2 * rate_scale(k) for k in (5, 10, 20, 32, 50)]
    assert rates == pytest.approx([0.0039528, 0.0055902, 0.0079057, 0.01, 0.0125], abs=1e-7)
