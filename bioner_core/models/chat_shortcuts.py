"""Work that a chat model can skip on a CPU, where arithmetic and copying are its whole cost."""

from collections.abc import Callable
from typing import Any

from torch import Tensor
from torch.nn import functional
from torch.overrides import TorchFunctionMode
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask

_GROUPED = "sdpa_grouped"
# Options that change what attention computes, and are left to transformers.
_SPECIAL = ("position_bias", "softcap", "s_aux")


class SkippingPadding(TorchFunctionMode):
    """Within it, linear layers give zeros for a batch's padding, and do not compute them."""

    def __init__(self, mask: Tensor) -> None:
        super().__init__()
        self._shape, self._real = mask.shape, mask.flatten().nonzero()[:, 0]
        self._pays = mask.device.type == "cpu" and len(self._real) < mask.numel()

    def __torch_function__(
        self, function: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        if not (self._pays and function is functional.linear and args[0].shape[:-1] == self._shape):
            return function(*args, **kwargs or {})
        rows = args[0].flatten(0, 1)
        real = function(rows.index_select(0, self._real), *args[1:], **kwargs or {})
        whole = real.new_zeros(len(rows), real.shape[1]).index_copy_(0, self._real, real)
        return whole.unflatten(0, self._shape)


def share_keys_among_heads(network: Any) -> None:
    """Stops transformers from copying every cached key and value for each head, on each pass."""
    is_usual = network.config._attn_implementation == "sdpa"
    if network.device.type == "cpu" and is_usual and network.is_backend_compatible():
        AttentionInterface.register(_GROUPED, _grouped_attention)
        AttentionMaskInterface.register(_GROUPED, sdpa_mask)
        network.set_attn_implementation(_GROUPED)


def _grouped_attention(
    module: Any, query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None, **options: Any
) -> tuple[Tensor, None]:
    if mask is None or any(options.get(name) is not None for name in _SPECIAL):
        return sdpa_attention_forward(module, query, key, value, mask, **options)
    attended = functional.scaled_dot_product_attention(
        query, key, value, mask, scale=options.get("scaling"), enable_gqa=True
    )
    return attended.transpose(1, 2).contiguous(), None
