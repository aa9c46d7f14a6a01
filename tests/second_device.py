"""A stand-in for a GPU, which computes on the CPU and refuses what a real one would."""

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves

DEVICE = torch.device("mps", 0)
# They may take tensors from both devices.
_CROSSING = {"copy_", "_has_compatible_shallow_copy_type", "__set__", "backward"}
# They keep their sequences' lengths on the CPU.
_PACKED = {"_pack_padded_sequence", "lstm", "_pad_packed_sequence"}
_INDEXING = {"__getitem__", "__setitem__"}


def is_placed(tensor):
    return getattr(tensor.untyped_storage(), "is_placed", False)


def _marked(result, placed):
    for tensor in _tensors(result):
        tensor.untyped_storage().is_placed = placed
    return result


def _tensors(values):
    return [value for value in tree_leaves(values) if isinstance(value, torch.Tensor)]


def _floats(values):
    return [tensor for tensor in _tensors(values) if tensor.is_floating_point()]


def _is_ours(device):
    return str(device).startswith(DEVICE.type)


class SecondDevice(TorchFunctionMode):
    """A tensor is on it if its storage is marked."""

    def __torch_function__(self, function, types, given=(), options=None):
        name, options = getattr(function, "__name__", ""), dict(options or {})
        if name == "__get__":
            return self._attribute(function, given[0])
        if name == "_parse_to":
            return function(*given, **options)
        if name in ("to", "cpu"):
            return self._moved(given[0], ("cpu",) if name == "cpu" else given[1:], options)
        if (device := options.get("device")) is not None and str(device) != "meta":
            return _marked(function(*given, **options | {"device": "cpu"}), _is_ours(device))
        tensors = _tensors((given, options))
        if not any(map(is_placed, tensors)):
            return function(*given, **options)
        self._check(name, given, tensors)
        result = function(*given, **options)
        if name not in _CROSSING:
            _marked(_floats(result) if name in _PACKED else result, True)
        return result

    def _check(self, name, given, tensors):
        if name in ("numpy", "__array__"):
            raise TypeError("A tensor on the second device was read without .cpu().")
        if name in _PACKED:
            tensors = _floats(tensors)
        if name in _INDEXING and is_placed(given[0]):
            # Indexes may stay on the CPU.
            tensors = _tensors((given[0], given[2:]))
        # So may a single number.
        is_left = any(not is_placed(tensor) and tensor.ndim for tensor in tensors)
        if is_left and name not in _CROSSING:
            raise RuntimeError(f"{name} was given tensors on two devices.")

    def _attribute(self, getter, tensor):
        name, value = getattr(getter.__self__, "__name__", ""), getter(tensor)
        if not is_placed(tensor):
            return value
        answers = {"device": DEVICE, "is_cpu": False}
        return answers.get(name) if name in answers else _marked(value, True)

    def _moved(self, tensor, given, options):
        if given and isinstance(other := given[0], torch.Tensor):
            given = (DEVICE if is_placed(other) else "cpu", other.dtype)
        copies = options.pop("copy", False)
        device, dtype, *_ = torch._C._nn._parse_to(*given, **options)
        placed = is_placed(tensor) if device is None else _is_ours(device)
        return _marked(tensor.to(dtype=dtype, copy=copies or placed != is_placed(tensor)), placed)
