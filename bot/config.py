"""The configuration file and the tokens in the environment."""

import difflib
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct
from platformdirs import user_data_path

from disentangler import DEFAULT_MODEL, MODEL_NAMES, UnbraidError

DEFAULT_FILE = Path("config.toml")

TaggingMode = Literal["auto", "all", "off"]
Url = Annotated[str, Meta(pattern="^(http|ws)s?://")]


class TaggingConfig(Struct, frozen=True):
    mode: TaggingMode = "auto"
    confidence: Annotated[float, Meta(ge=0, le=1)] = 0.9
    stale_seconds: Annotated[float, Meta(gt=0, le=86_400)] = 60


class HistoryConfig(Struct, frozen=True):
    recheck_hours: Annotated[float, Meta(ge=0, le=8760)] = 24
    retention_days: Annotated[float, Meta(ge=0, le=36_500)] = 0


class DiscordConfig(Struct, frozen=True):
    api_url: Url = "https://discord.com/api/v10"
    gateway_url: Url = "wss://gateway.discord.gg/"
    moderators: tuple[str, ...] = ()


class SlackConfig(Struct, frozen=True):
    api_url: Url = "https://slack.com/api/"
    moderators: tuple[str, ...] = ()


class HealthConfig(Struct, frozen=True):
    port: Annotated[int, Meta(ge=0, le=65_535)] = 0


class Config(Struct, frozen=True):
    """config.example.toml explains each key."""

    database: str = ""
    model: str = DEFAULT_MODEL
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    tagging: TaggingConfig = TaggingConfig()
    history: HistoryConfig = HistoryConfig()
    discord: DiscordConfig = DiscordConfig()
    slack: SlackConfig = SlackConfig()
    health: HealthConfig = HealthConfig()

    @property
    def database_path(self) -> Path:
        return Path(self.database) if self.database else user_data_path("unbraid") / "unbraid.db"

    def moderators(self, platform: str) -> tuple[str, ...]:
        return {"discord": self.discord.moderators, "slack": self.slack.moderators}.get(platform, ())


def load_config(path: Path | None = None) -> Config:
    """Read a file, or else config.toml in the working folder if it is there, or else give the defaults."""
    if path is None and not DEFAULT_FILE.exists():
        return Config()
    path = path or DEFAULT_FILE
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        _refuse_unknown_keys(path, table)
        config = msgspec.convert(table, Config)
    except OSError as error:
        raise UnbraidError(f"{path}: {error.strerror}. Give a readable file with --config.") from error
    except UnicodeDecodeError as error:
        raise UnbraidError(f"{path}: not UTF-8 text, which TOML must be. Save it as UTF-8.") from error
    except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        problem = str(error).replace("$.", "")
        raise UnbraidError(f"{path}: {problem}. Compare it with config.example.toml.") from error

    def beside_file(name: str) -> str:
        return str(path.parent / Path(name).expanduser())

    return msgspec.structs.replace(
        config,
        database=config.database and beside_file(config.database),
        model=config.model if config.model in MODEL_NAMES else beside_file(config.model),
    )


def _keys(table: Mapping[str, Any]) -> list[str]:
    """Dotted names. An empty section holds no key."""
    keys = []
    for key, value in table.items():
        keys += [f"{key}.{inner}" for inner in value] if isinstance(value, dict) else [key]
    return keys


def _refuse_unknown_keys(path: Path, table: Mapping[str, Any]) -> None:
    known = _keys(msgspec.to_builtins(Config()))
    for key in _keys(table):
        if key in known or key in Config.__struct_fields__:
            continue
        if "token" in key.lower():
            remedy = "Tokens come from DISCORD_TOKEN, SLACK_BOT_TOKEN and SLACK_APP_TOKEN in the environment."
        else:
            misplaced = [name for name in known if name.split(".")[-1] == key.lower().split(".")[-1]]
            close = difflib.get_close_matches(key.lower(), misplaced or known, n=1, cutoff=0)
            remedy = f"Did you mean `{close[0]}`?"
        raise UnbraidError(f"{path}: unknown key `{key}`. {remedy}")


@dataclass(frozen=True)
class Tokens:
    """Empty where a platform is not to be run."""

    discord: str = field(default="", repr=False)
    slack_bot: str = field(default="", repr=False)
    slack_app: str = field(default="", repr=False)


def load_tokens(environment: Mapping[str, str]) -> Tokens:
    names = "DISCORD_TOKEN", "SLACK_BOT_TOKEN", "SLACK_APP_TOKEN"
    tokens = Tokens(*(environment.get(name, "").strip() for name in names))
    if tokens == Tokens():
        raise UnbraidError("No token is set. Set DISCORD_TOKEN, or SLACK_BOT_TOKEN and SLACK_APP_TOKEN.")
    if tokens.slack_app and not tokens.slack_bot:
        raise UnbraidError("SLACK_BOT_TOKEN is not set. Copy the xoxb- token from OAuth & Permissions.")
    if tokens.slack_bot and not tokens.slack_app:
        raise UnbraidError("SLACK_APP_TOKEN is not set. Create an xapp- token under Basic Information.")
    return tokens
