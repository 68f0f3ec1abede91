"""dimex's environments, from the shared library of a build."""

import ctypes
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from ctypes import c_char_p, c_int64, c_uint32, c_void_p
from pathlib import Path

OPEN_BELOW, OPEN_ABOVE = -(2**63), 2**63 - 1


class Prover:
    def __init__(self, library: ctypes.CDLL, context: c_void_p, env: c_void_p) -> None:
        self._dx, self._context, self._env = library, context, env

    def _parse(self, text: str) -> c_uint32:
        return c_uint32(self._dx.dx_expr_parse(self._context, text.encode()))

    def assume(self, facts: Iterable[str]) -> bool:
        """False if dimex finds that they contradict each other."""
        return all(self._dx.dx_env_assume(self._env, self._parse(fact)) == 0 for fact in facts)

    def prove(self, claim: str) -> bool | None:
        return {0: False, 1: True}.get(self._dx.dx_env_prove(self._env, self._parse(claim)))

    def simplify(self, text: str) -> str:
        simplified = c_uint32(self._dx.dx_env_simplify(self._env, self._parse(text)))
        printed = c_void_p(self._dx.dx_expr_print(self._context, simplified))
        result = ctypes.cast(printed, c_char_p).value
        self._dx.dx_string_free(printed)
        return result.decode() if result else text

    def range(self, text: str) -> str:
        """What dimex knows of the values, as a condition."""
        known = (c_int64 * 4)(OPEN_BELOW, OPEN_ABOVE, 1, 0)
        self._dx.dx_env_range(self._env, self._parse(text), known)
        low, high, modulus, residue = known
        parts = [f"({text}) % {modulus} == {residue}"]
        parts += [f"({text}) >= {low}"] * (low != OPEN_BELOW)
        parts += [f"({text}) <= {high}"] * (high != OPEN_ABOVE)
        return " and ".join(parts)


class Library:
    def __init__(self, build: Path) -> None:
        self._dx = dx = ctypes.CDLL(str(build.resolve() / "src" / "libdimex.so"))
        dx.dx_context_new.restype = dx.dx_env_new.restype = dx.dx_expr_print.restype = c_void_p

    @contextmanager
    def prover(self) -> Iterator[Prover]:
        context = c_void_p(self._dx.dx_context_new())
        env = c_void_p(self._dx.dx_env_new(context))
        try:
            yield Prover(self._dx, context, env)
        finally:
            self._dx.dx_env_free(env)
            self._dx.dx_context_free(context)
