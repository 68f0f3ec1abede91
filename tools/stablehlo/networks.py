"""Two Flax networks."""

from typing import Any

import flax.linen as nn
import jax.numpy as jnp


class Transformer(nn.Module):  # type: ignore[misc, unused-ignore]
    @nn.compact  # type: ignore[misc, untyped-decorator, unused-ignore]
    def __call__(self, ids: Any) -> Any:
        x = nn.Embed(16, 8)(ids) + nn.Embed(64, 8)(jnp.arange(ids.shape[1]))
        for _ in range(2):
            x += nn.SelfAttention(2)(nn.LayerNorm()(x), nn.make_causal_mask(ids))
            x += nn.Dense(8)(nn.gelu(nn.Dense(16)(nn.LayerNorm()(x))))
        return nn.Dense(16)(x)


class ResNet(nn.Module):  # type: ignore[misc, unused-ignore]
    @nn.compact  # type: ignore[misc, untyped-decorator, unused-ignore]
    def __call__(self, x: Any) -> Any:
        def layer(x: Any, features: int, size: int, stride: int) -> Any:
            return nn.BatchNorm(use_running_average=True)(
                nn.Conv(features, (size, size), stride)(x)
            )

        x = nn.max_pool(nn.relu(layer(x, 4, 7, 2)), (3, 3), (2, 2), "SAME")
        for features, stride in ((4, 1), (8, 2), (16, 2)):
            y = layer(nn.relu(layer(x, features, 3, stride)), features, 3, 1)
            x = nn.relu(y + layer(x, features, 1, stride))
        return nn.Dense(10)(x.mean((1, 2)))
