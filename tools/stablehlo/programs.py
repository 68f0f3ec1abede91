"""JAX programs with symbolic sizes. Each of b, s, h and w is at least 1."""

from typing import Any

import jax
import jax.numpy as jnp
from jax import lax

from .runs import Program


def _of_flax(build: str, example: tuple[int, ...], dtype: Any) -> Any:
    def apply(x: Any) -> Any:
        from . import networks

        network = getattr(networks, build)()
        shapes = jax.eval_shape(
            network.init, jax.random.PRNGKey(0), jax.ShapeDtypeStruct(example, dtype)
        )
        return network.apply(jax.tree.map(lambda w: jnp.full(w.shape, 0.1, w.dtype), shapes), x)

    return apply


def _conv(x: Any, strides: tuple[int, int], padding: Any, **more: Any) -> Any:
    kernel = jnp.ones((4, 4 // more.get("feature_group_count", 1), 3, 2))
    return lax.conv_general_dilated(x, kernel, strides, padding, **more)


def _pool(x: Any, padding: str) -> Any:
    return lax.reduce_window(x, -jnp.inf, lax.max, (1, 3, 2), (1, 2, 2), padding)


def _attention(x: Any) -> Any:
    heads = x.reshape(*x.shape[:2], 2, 4)
    return jax.nn.dot_product_attention(heads, heads, heads, is_causal=True)


def _append(cache: Any, x: Any) -> Any:
    keys = jnp.concatenate([cache, x], axis=1)
    mask = jnp.arange(keys.shape[1]) <= cache.shape[1] + jnp.arange(x.shape[1])[:, None]
    return keys, jax.nn.softmax(jnp.where(mask, jnp.einsum("bqd,bkd->bqk", x, keys), -1e9))


def _windows(x: Any) -> Any:
    padded = jnp.pad(x, ((0, 0), (0, -x.shape[1] % 4)))
    return padded.reshape(x.shape[0], (x.shape[1] + 3) // 4, 4)


def _scan(x: Any) -> Any:
    return lax.scan(lambda c, row: (jnp.tanh(c + row),) * 2, x[0], x, reverse=True)


def _halve(x: Any) -> Any:
    return lax.while_loop(lambda y: y.sum() > 1, lambda y: y / 2, x)


def _switch(x: Any) -> Any:
    return lax.switch(x.sum().astype(int) % 3, [jnp.sin, jnp.cos, lambda y: y[::-1]], x)


IMAGE = ["b, 4, h, w"]
LARGE = ["h >= 8", "w >= 8"]

PROGRAMS = {
    "flax transformer": Program(
        _of_flax("Transformer", (1, 4), jnp.int32), ["int32 b, s"], ["s <= 64"]
    ),
    "flax resnet": Program(_of_flax("ResNet", (1, 32, 32, 3), jnp.float32), ["b, 16*h, 16*w, 3"]),
    "attention": Program(_attention, ["b, s, 8"]),
    "cache": Program(_append, ["b, h, 4", "b, s, 4"]),
    "normalise": Program(lambda x: jax.nn.standardize(x) * jax.nn.gelu(x, False), ["b, s, 6"]),
    "same conv": Program(lambda x: _conv(x, (2, 3), "SAME"), IMAGE),
    "valid conv": Program(lambda x: _conv(x, (2, 1), "VALID", rhs_dilation=(2, 2)), IMAGE, LARGE),
    "grouped conv": Program(lambda x: _conv(x, (1, 1), "SAME", feature_group_count=2), IMAGE),
    "transposed conv": Program(
        lambda x: _conv(x, (1, 1), [(2, 1), (1, 1)], lhs_dilation=(2, 2)), IMAGE
    ),
    "conv gradient": Program(jax.grad(lambda x: _conv(x, (1, 1), "VALID").sum()), IMAGE, LARGE),
    "pools": Program(lambda x: (_pool(x, "VALID"), _pool(x, "SAME")), ["b, h, w"], LARGE),
    "pool gradient": Program(jax.grad(lambda x: _pool(x, "VALID").sum()), ["b, h, w"], LARGE),
    "resize": Program(
        lambda x: jax.image.resize(x, (x.shape[0], 2 * x.shape[1]), "linear"), ["b, s"]
    ),
    "windows": Program(_windows, ["b, s"]),
    "patches": Program(lambda x: x.reshape(-1, 2, x.shape[1] // 2, 2).swapaxes(1, 2), ["2*h, 2*w"]),
    "slices": Program(
        lambda x: (x[1:, ::2], x[-1], x[:, ::-3], x[: x.shape[0] // 2]), ["h, w"], LARGE
    ),
    "dynamic slices": Program(
        lambda x, i: lax.dynamic_update_slice(
            x, lax.dynamic_slice_in_dim(x, i[0], 1, 1), (0, i[1])
        ),
        ["b, s", "int32 2"],
    ),
    "pads": Program(
        lambda x: (lax.pad(x, 0.0, [(1, x.shape[1], 2), (0, -1, 1)]), jnp.pad(x, 1, "edge")),
        ["b, s"],
    ),
    "repeat": Program(lambda x: (jnp.repeat(x, 3, 1), jnp.tile(x, (x.shape[1], 2))), ["b, s"]),
    "roll": Program(lambda x: (jnp.roll(x, 2, 1), jnp.triu(x), jnp.eye(x.shape[0])), ["b, s"]),
    "take": Program(lambda x, i: (x[i], jnp.take_along_axis(x, i, 1)), ["b, s", "int32 b, h"]),
    "batched gather": Program(jax.vmap(lambda x, i: x[i]), ["b, s, 3", "int32 b, h"]),
    "scatter": Program(lambda x, i: x.at[i].add(1.0).at[:, 0].set(2.0), ["b, s", "int32 h"]),
    "one hot": Program(lambda i: jax.nn.one_hot(i, i.shape[1] + 3), ["int32 b, s"]),
    "top k": Program(
        lambda x: (lax.top_k(x, 2), lax.top_k(x, x.shape[1] - 1)), ["b, h"], LARGE[:1]
    ),
    "approximate top k": Program(
        lambda x: lax.approx_max_k(x, x.shape[1] // 2), ["b, h"], LARGE[:1]
    ),
    "sort": Program(lambda x: (jnp.argsort(x), x.argmax(0), jnp.cumsum(x, 1)), ["b, s"]),
    "random": Program(lambda x: x + jax.random.normal(jax.random.PRNGKey(0), x.shape), ["b, 2*s"]),
    "random bits": Program(
        lambda x: lax.rng_bit_generator(jnp.zeros(4, "uint32"), x.shape), ["b, s"]
    ),
    "fourier": Program(lambda x: jnp.fft.irfft(jnp.fft.rfft(x)) + jnp.fft.fft(x).real, ["b, 8"]),
    "bits": Program(lambda x: lax.bitcast_convert_type(x, jnp.uint32) >> 1, ["b, s"]),
    "special": Program(lambda x: lax.lgamma(x) + lax.erf_inv(x) * jnp.arcsinh(x), ["b, s"]),
    "products": Program(
        lambda x, y: (jnp.einsum("bij,bkj->bki", x, y), jnp.kron(x[0], y[0])),
        ["b, s, h", "b, w, h"],
    ),
    "factorise": Program(lambda x: jnp.linalg.qr(x @ x.swapaxes(1, 2)), ["b, s, 3"]),
    "scan": Program(_scan, ["s, b, 3"]),
    "while": Program(_halve, ["b, s"]),
    "switch": Program(_switch, ["b, s"]),
}
