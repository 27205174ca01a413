"""The layers of a pretrained ResNet-18, quantized by PyTorch, with their real activations."""

import pickle
import warnings
from typing import Any

import numpy as np

from . import CACHE
from .layer import Array, Layer

PHOTOGRAPHS = ["chelsea", "coffee", "astronaut", "rocket"]


def photographs(size: int = 224) -> Array:
    """Pictures that ship with scikit-image, cropped and normalized as for ImageNet."""
    from skimage import data, transform

    images = []
    for name in PHOTOGRAPHS:
        image = getattr(data, name)()
        side = min(image.shape[:2])
        top, left = ((extent - side) // 2 for extent in image.shape[:2])
        image = transform.resize(image[top : top + side, left : left + side], (size, size))
        images.append((image - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225])
    return np.ascontiguousarray(np.stack(images).transpose(0, 3, 1, 2), np.float32)


def _describe(name: str, module: Any, x: Any) -> Layer:
    weight, is_conv = module.weight(), x.ndim == 4
    w_scale = weight.q_per_channel_scales().numpy().astype(np.float32)
    x_scale = float(np.float32(x.q_scale()))
    return Layer(
        name,
        "conv" if is_conv else "matmul",
        x=np.ascontiguousarray(x.int_repr().movedim(1, -1).numpy()),
        x_scale=x_scale,
        x_zero=x.q_zero_point(),
        w=np.ascontiguousarray(weight.int_repr().numpy()),
        w_scale=w_scale,
        bias=_quantize_bias(module.bias().detach().numpy(), w_scale * np.float64(x_scale)),
        y_scale=float(np.float32(module.scale)),
        y_zero=int(module.zero_point),
        stride=module.stride[0] if is_conv else 1,
        padding=module.padding[0] if is_conv else 0,
    )


def _quantize_bias(bias: Array, scale: Array) -> Array:
    # A channel whose weights are all near zero has a tiny scale; leave room for the products.
    return np.asarray(np.clip(np.rint(bias / scale), -(2**30), 2**30), np.int32)


def _capture() -> list[Layer]:
    import timm
    import torch
    from torch.ao import quantization as q
    from torch.ao.quantization.quantize_fx import convert_fx, prepare_fx

    warnings.simplefilter("ignore")
    # The other engines saturate on AVX2 when activations use all 8 bits.
    torch.backends.quantized.engine = "qnnpack"
    images = torch.from_numpy(photographs())
    config = q.QConfig(q.MinMaxObserver, q.default_per_channel_weight_observer)
    model = timm.create_model("resnet18.a1_in1k", pretrained=True).eval()
    model = prepare_fx(model, q.QConfigMapping().set_global(config), (images,))
    with torch.no_grad():
        model(images)
    model = convert_fx(model)

    layers: list[Layer] = []
    for name, module in model.named_modules():
        if isinstance(module, torch.ao.nn.quantized.Conv2d | torch.ao.nn.quantized.Linear):
            module.register_forward_pre_hook(
                lambda module, inputs, name=name: layers.append(_describe(name, module, inputs[0]))
            )
    model(images[:1])
    assert len(layers) == 21, [layer.name for layer in layers]
    return layers


def layers() -> list[Layer]:
    path = CACHE / "resnet18-layers.pickle"
    if not path.exists():
        path.write_bytes(pickle.dumps(_capture()))
    return list(pickle.loads(path.read_bytes()))
