"""Recipes: a network and how to train it, named or in a TOML file, with changes on top."""

import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec

from sakiyomi.errors import UsageError
from sakiyomi.learning.settings import Training
from sakiyomi.mahjong.networks.shapes import Architecture

_NAMED = Path(__file__).parent / "recipes"


class Data(msgspec.Struct, forbid_unknown_fields=True):
    held_out: Annotated[float, msgspec.Meta(ge=0, le=0.9)] = 0.02  # the share of games, unless others are given
    validation_games: Annotated[int, msgspec.Meta(ge=0)] = 50  # at most


class Recipe(msgspec.Struct, forbid_unknown_fields=True):
    network: Architecture
    training: Training
    data: Data = msgspec.field(default_factory=Data)

    def __post_init__(self) -> None:
        if not (self.training.steps or self.training.minutes):
            raise ValueError("training needs a budget of steps or minutes")


Form = TypeVar("Form", bound=Recipe)


def _merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    return base | {
        name: base[name] | value if isinstance(value, dict) and isinstance(base.get(name), dict) else value
        for name, value in changes.items()
    }


def _read(name: str) -> dict[str, Any]:
    named = {path.stem: path for path in _NAMED.glob("*.toml")}
    path = named.get(name, Path(name))
    if not path.is_file():
        raise UsageError(f"{name}: no such recipe; give a TOML file or one of: {', '.join(sorted(named))}")
    try:
        settings = tomllib.loads(path.read_text("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path}: {error}") from None
    if "base" not in settings:
        return settings
    if str(base := settings.pop("base")) not in named:
        raise UsageError(f"{path}: base must be one of: {', '.join(sorted(named))}")
    inherited = _read(base)
    architecture, network = inherited["network"]["architecture"], settings.get("network")
    if isinstance(network, dict) and network.get("architecture", architecture) != architecture:
        del inherited["network"]  # another architecture has other sizes
    return _merged(inherited, settings)


def load_recipe_as(
    form: type[Form], name: str, changes: Iterable[str], steps: int | None, minutes: float | None
) -> Form:
    """A recipe by name or file. Each change is `section.key=value`, such as `network.width=192`; commas make a list.

    `steps` and `minutes` together replace the recipe's budget.
    """
    settings = _read(name)
    if steps is not None or minutes is not None:
        settings = _merged(settings, {"training": {"steps": steps, "minutes": minutes}})
    for change in changes:
        key, equals, value = change.partition("=")
        section, dot, setting = key.strip().partition(".")
        if not (equals and dot):
            raise UsageError(f"write a change as section.key=value, not {change!r}")
        settings = _merged(settings, {section: {setting: value.split(",") if "," in value else value.strip()}})
    try:
        return msgspec.convert(settings, form, strict=False)
    except msgspec.ValidationError as error:
        raise UsageError(f"recipe {name}: {error}") from None


def load_recipe(
    name: str, changes: Iterable[str] = (), *, steps: int | None = None, minutes: float | None = None
) -> Recipe:
    return load_recipe_as(Recipe, name, changes, steps, minutes)
