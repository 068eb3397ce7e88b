"""The build backend: maturin, with the native `gate` command among the wheel's scripts.

maturin builds an extension module or an executable, and the wheel needs both. So cargo builds the command
first, and maturin's own build reuses every library of that one.
"""

import argparse
import json
import os
import shutil
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import maturin  # type: ignore[import-untyped]

Settings = Mapping[str, Any] | None

# It would warn that pip does not use maturin.
os.environ["MATURIN_NO_MISSING_BUILD_BACKEND_WARNING"] = "1"


def build_wheel(wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None) -> str:
    command = build_command(config_settings)
    with scripts_folder() as scripts:
        shutil.copy2(command, scripts)
        return str(maturin.build_wheel(wheel_directory, config_settings, metadata_directory))


def build_sdist(sdist_directory: str, config_settings: Settings = None) -> str:
    with scripts_folder():
        return str(maturin.build_sdist(sdist_directory, config_settings))


def build_command(config_settings: Settings) -> Path:
    """Builds `gate` for the profile and the target that maturin is given."""
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("--profile", default="release")
    parser.add_argument("--target")
    options, _ = parser.parse_known_args(maturin.get_maturin_pep517_args(config_settings))

    cargo = shutil.which(os.environ.get("CARGO", "cargo"))
    if cargo is None:
        raise SystemExit("building gate-checks needs Rust, and cargo is not on PATH; see https://rustup.rs")
    build = [cargo, "build", "--locked", "--package", "gate-cli", "--profile", options.profile]
    if options.target:
        build += ["--target", options.target]
    build += ["--message-format", "json-render-diagnostics"]

    printed = subprocess.run(build, stdout=subprocess.PIPE, check=True).stdout
    executables = (json.loads(line).get("executable") for line in printed.splitlines())
    return Path(next(path for path in executables if path))


@contextmanager
def scripts_folder() -> Iterator[Path]:
    """It is removed afterwards, so that no later wheel can get an old command."""
    data = Path(maturin.get_config()["data"])
    shutil.rmtree(data, ignore_errors=True)
    scripts = data / "scripts"
    scripts.mkdir(parents=True)
    try:
        yield scripts
    finally:
        shutil.rmtree(data)
