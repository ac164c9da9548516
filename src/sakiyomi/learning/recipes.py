"""Recipes: a network and how to train it, named or in a TOML file, with changes on top. Needs no PyTorch."""

import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, ClassVar, get_origin, get_type_hints

import msgspec

from sakiyomi.errors import UsageError
from sakiyomi.learning.settings import Training

Size = Annotated[int, msgspec.Meta(ge=1, le=16384)]


class Shape(msgspec.Struct, forbid_unknown_fields=True, kw_only=True, tag_field="architecture"):
    width: Size
    layers: Size
    dropout: Annotated[float, msgspec.Meta(ge=0, lt=1)] = 0.0


class TransformerShape(Shape, kw_only=True):
    heads: Size
    hidden: Size  # of the feed-forward layers

    def __post_init__(self) -> None:
        if self.width % self.heads:
            raise ValueError("heads must divide width")


class BaseRecipe(msgspec.Struct, forbid_unknown_fields=True):
    named_in: ClassVar[Path]  # the folder of the game's named recipes

    network: Any
    training: Training

    def __post_init__(self) -> None:
        if not (self.training.steps or self.training.minutes):
            raise ValueError("training needs a budget of steps or minutes")


def _merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    return base | {
        name: base[name] | value if isinstance(value, dict) and isinstance(base.get(name), dict) else value
        for name, value in changes.items()
    }


def _read(folder: Path, name: str) -> dict[str, Any]:
    named = {path.stem: path for path in folder.glob("*.toml")}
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
    inherited = _read(folder, base)
    architecture, network = inherited["network"]["architecture"], settings.get("network")
    if isinstance(network, dict) and network.get("architecture", architecture) != architecture:
        del inherited["network"]  # another architecture has other sizes
    return _merged(inherited, settings)


def _takes_list(form: type[BaseRecipe], section: str, setting: str) -> bool:
    shape = get_type_hints(form).get(section)
    return isinstance(shape, type) and get_origin(get_type_hints(shape).get(setting)) is tuple


def load_recipe_as[Form: BaseRecipe](
    form: type[Form], name: str, changes: Iterable[str] = (), steps: int | None = None, minutes: float | None = None
) -> Form:
    """A recipe by name or file. Each change is `section.key=value`, such as `network.width=192`; commas make a list.

    `steps` and `minutes` together replace the recipe's budget.
    """
    settings = _read(form.named_in, name)
    if steps is not None or minutes is not None:
        settings = _merged(settings, {"training": {"steps": steps, "minutes": minutes}})
    for change in changes:
        key, equals, value = change.partition("=")
        section, dot, setting = key.strip().partition(".")
        if not (equals and dot):
            raise UsageError(f"write a change as section.key=value, not {change!r}")
        parsed = value.split(",") if _takes_list(form, section, setting) else value.strip()
        settings = _merged(settings, {section: {setting: parsed}})
    try:
        return msgspec.convert(settings, form, strict=False)
    except msgspec.ValidationError as error:
        raise UsageError(f"recipe {name}: {error}") from None
