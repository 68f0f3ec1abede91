"""The networks that programs.py saves, with their inputs."""

# mypy: disable-error-code="misc"

from collections.abc import Callable
from dataclasses import dataclass, field

import paddle
from paddle import Tensor, nn
from paddle.nn import functional
from paddle.vision import models

WIDTH = 16


@dataclass
class Network:
    build: Callable[[], nn.Layer]
    inputs: dict[str, tuple[str, list[int | str]]]
    sizes: dict[str, range]
    # Sizes that break what the network needs, to see whether a guard says so.
    odd: list[dict[str, int]] = field(default_factory=list)


def positions(count: Tensor) -> Tensor:
    return paddle.arange(count, dtype="int64").unsqueeze(0)


class Encoder(nn.Layer):
    def __init__(self) -> None:
        super().__init__()
        self.words, self.places = nn.Embedding(50, WIDTH), nn.Embedding(64, WIDTH)
        self.layers = nn.TransformerEncoder(nn.TransformerEncoderLayer(WIDTH, 4, 32, 0, "gelu"), 3)
        self.head = nn.Linear(WIDTH, 2)

    def forward(self, ids: Tensor) -> Tensor:
        mask = (ids == 0).astype("float32").unsqueeze([1, 2]) * -1e4
        x = self.words(ids) + self.places(positions(paddle.shape(ids)[1]))
        return paddle.tanh(self.head(self.layers(x, mask)[:, 0]))


class Decoder(nn.Layer):
    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.TransformerDecoder(nn.TransformerDecoderLayer(WIDTH, 4, 32, 0), 3)

    def forward(self, target: Tensor, memory: Tensor) -> Tensor:
        length = paddle.shape(target)[1]
        mask = paddle.triu(paddle.full([length, length], -1e4), 1)
        return functional.log_softmax(self.layers(target, memory, mask))


class CachedAttention(nn.Layer):
    """One decoding step with rotary positions and a cache."""

    def __init__(self) -> None:
        super().__init__()
        self.project, self.out = nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, WIDTH)

    def forward(self, x: Tensor, keys: Tensor, values: Tensor) -> tuple[Tensor, ...]:
        past, length = paddle.shape(keys)[2], paddle.shape(x)[1]
        angles = paddle.arange(past, past + length).astype("float32").unsqueeze(-1)
        x = x * paddle.rsqrt(x.pow(2).mean(-1, keepdim=True) + 1e-6)
        q, k, v = self.project(x).reshape([0, 0, 4, 12]).transpose([0, 2, 1, 3]).chunk(3, -1)
        turned = paddle.concat([-k[..., 2:], k[..., :2]], -1)
        keys = paddle.concat([keys, k * angles.cos() + turned * angles.sin()], 2)
        values = paddle.concat([values, v], 2)
        weights = functional.softmax(paddle.matmul(q, keys, transpose_y=True) / 2)
        return self.out((weights @ values).transpose([0, 2, 1, 3]).flatten(2)), keys, values


class VisionTransformer(nn.Layer):
    def __init__(self) -> None:
        super().__init__()
        self.patches = nn.Conv2D(3, WIDTH, 8, 8)
        self.token = self.create_parameter([1, 1, WIDTH])
        self.layers = nn.TransformerEncoder(nn.TransformerEncoderLayer(WIDTH, 2, 32, 0), 2)

    def forward(self, image: Tensor) -> Tensor:
        x = self.patches(image).flatten(2).transpose([0, 2, 1])
        token = self.token.expand([paddle.shape(x)[0], -1, -1])
        return self.layers(paddle.concat([token, x], 1))[:, 1:].mean(1)


class Tagger(nn.Layer):
    def __init__(self, cell: type[nn.Layer]) -> None:
        super().__init__()
        self.words, self.head = nn.Embedding(50, 8), nn.Linear(2 * WIDTH, 5)
        self.cells = cell(8, WIDTH, num_layers=2, direction="bidirect")

    def forward(self, ids: Tensor) -> Tensor:
        scores = self.head(self.cells(self.words(ids))[0])
        return scores if self.training else scores.argmax(-1)


def stage(before: int, after: int) -> nn.Layer:
    return nn.Sequential(nn.Conv2D(before, after, 3, padding=1), nn.GroupNorm(2, after), nn.Silu())


class UNet(nn.Layer):
    def __init__(self) -> None:
        super().__init__()
        self.down = nn.LayerList([stage(3, 4), stage(4, 8), stage(8, 16), stage(16, 16)])
        self.grow = nn.Conv2DTranspose(16, 16, 2, 2)
        self.up = nn.LayerList([stage(32, 8), stage(16, 4), stage(8, 2)])

    def forward(self, image: Tensor) -> Tensor:
        a = self.down[0](image)
        b = self.down[1](functional.max_pool2d(a, 2))
        c = self.down[2](functional.avg_pool2d(b, 2))
        x = self.down[3](functional.max_pool2d(c, 2))
        x = self.up[0](paddle.concat([self.grow(x), c], 1))
        x = self.up[1](paddle.concat([functional.interpolate(x, scale_factor=2), b], 1))
        x = functional.interpolate(x, paddle.shape(a)[2:], mode="bilinear")
        return self.up[2](paddle.concat([x, a], 1))


class Branches(nn.Layer):
    def __init__(self) -> None:
        super().__init__()
        self.left, self.right = nn.Linear(WIDTH, 8), nn.Linear(WIDTH, 8)

    def forward(self, x: Tensor) -> Tensor:
        if paddle.shape(x)[1] > 10:
            x = x[:, ::2]
        y = self.left(x) if x.mean() > 0.5 else functional.relu(self.right(x))
        return y.reshape([-1, 8])


class Generator(nn.Layer):
    """Appends a token for each row of `plan`."""

    def __init__(self) -> None:
        super().__init__()
        self.words, self.head = nn.Embedding(50, WIDTH), nn.Linear(WIDTH, 50)

    def forward(self, ids: Tensor, plan: Tensor) -> Tensor:
        step = paddle.zeros([], "int64")
        while step < paddle.shape(plan)[0]:
            scores = self.head(self.words(ids).mean(1) + plan[step])
            ids = paddle.concat([ids, scores.argmax(-1, keepdim=True)], 1)
            step = step + 1
        return self.words(ids)


class Scanner(nn.Layer):
    """A loop that collects its states in a tensor array."""

    def __init__(self) -> None:
        super().__init__()
        self.cell = nn.GRUCell(WIDTH, 8)

    def forward(self, x: Tensor) -> Tensor:
        state, states = paddle.zeros([paddle.shape(x)[0], 8]), []
        for step in range(paddle.shape(x)[1]):
            state = self.cell(x[:, step], state)[0]
            states.append(state)
        return paddle.stack(states, 1)


def vision(build: Callable[[], nn.Layer], least: int = 32, step: int = 1) -> Network:
    sides = range(least, least + 64, step)
    return Network(
        build,
        {"image": ("float32", ["batch", 3, "height", "width"])},
        {"batch": range(1, 4), "height": sides, "width": sides},
        [{"height": least + 2}] if step > 1 else [],
    )


def text(build: Callable[[], nn.Layer], **inputs: tuple[str, list[int | str]]) -> Network:
    names = {dim for _, dims in inputs.values() for dim in dims if isinstance(dim, str)}
    return Network(build, inputs, {n: range(1, 6 if n == "batch" else 24) for n in sorted(names)})


IDS: tuple[str, list[int | str]] = ("int64", ["batch", "seq"])
STATES: tuple[str, list[int | str]] = ("float32", ["batch", "seq", WIDTH])
CACHE: tuple[str, list[int | str]] = ("float32", ["batch", 4, "past", 4])

NETWORKS = {
    "resnet18": vision(lambda: models.resnet18(num_classes=10)),
    "mobilenet_v2": vision(lambda: models.mobilenet_v2(scale=0.25, num_classes=10)),
    "mobilenet_v3": vision(lambda: models.mobilenet_v3_small(scale=0.5, num_classes=10)),
    "googlenet": vision(lambda: models.googlenet(num_classes=0)),
    "squeezenet": vision(lambda: models.squeezenet1_1(num_classes=10)),
    "densenet121": vision(lambda: models.densenet121(num_classes=10)),
    "inception_v3": vision(lambda: models.inception_v3(num_classes=10), least=80),
    "vision_transformer": vision(VisionTransformer),
    "unet": vision(UNet, step=8),
    "encoder": text(Encoder, ids=IDS),
    "decoder": text(Decoder, target=STATES, memory=("float32", ["batch", "source", WIDTH])),
    "cached_attention": text(CachedAttention, x=STATES, keys=CACHE, values=CACHE),
    "lstm": text(lambda: Tagger(nn.LSTM), ids=IDS),
    "gru": text(lambda: Tagger(nn.GRU), ids=IDS),
    "branches": text(Branches, x=STATES),
    "generator": text(Generator, ids=IDS, plan=("float32", ["steps", WIDTH])),
    "scanner": text(Scanner, x=STATES),
}


class Views(nn.Layer):
    """Overwriting any of these views, or x, would change an output."""

    def forward(self, x: Tensor) -> tuple[Tensor, ...]:
        wide = x.unsqueeze([0, 2])
        y = (x + 1).unsqueeze(-1)
        first = paddle.exp(y.squeeze(-1))
        z = x * 2
        flat = paddle.tanh(z.reshape([-1]))
        rows = x.sum(1).unsqueeze(1)
        return paddle.sin(wide), first, y * 3, flat, paddle.full_like(z, 7), z.shape[1] + rows


class Idle(nn.Layer):
    """A branch that never runs, with an input and weights of its own."""

    def __init__(self) -> None:
        super().__init__()
        self.taken, self.never, self.last = nn.Linear(4, 4), nn.Linear(4, 4), nn.Linear(4, 3)

    def forward(self, x: Tensor, spare: Tensor) -> Tensor:
        return self.last(self.taken(x) if paddle.shape(x)[1] == 4 else self.never(x) + spare.sum())


class Sizes(nn.Layer):
    """Ops that change nothing, and sizes that are computed the long way."""

    def forward(self, x: Tensor) -> tuple[Tensor, ...]:
        a, b = paddle.shape(x)[0], paddle.shape(x)[1]
        same = x.reshape([a, b, 4]).expand([a, b, 4])[:, 0:b].tile([1, 1, 1]).transpose([0, 1, 2])
        rows = paddle.concat([same, x], 1).reshape([(a * b * 6 + a * b * 2) // 4, 4])
        half = paddle.maximum((2 * b + 6) // 4 + a - a, paddle.minimum(a + 1, a + 2) - 1)
        filled = paddle.ones(paddle.stack([half, (b + a) * 3 - 2 * b - 3 * a, a * 0 + 2]))
        return rows + 1, filled, paddle.arange(half * 2 - half)


def with_empty_inputs(build: type[nn.Layer]) -> Network:
    sizes = {"a": range(1, 9), "b": range(1, 9)}
    return Network(build, {"x": ("float32", ["a", "b", 4])}, sizes, [{"a": 0}, {"b": 0}])


# Small networks that tempt a pass.
TRAPS = {
    "idle": Network(
        Idle, {"x": ("float32", ["a", 4]), "spare": ("float32", ["a"])}, {"a": range(1, 9)}
    ),
    "sizes": with_empty_inputs(Sizes),
    "views": with_empty_inputs(Views),
}
