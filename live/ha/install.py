"""Installs a pinned Home Assistant into a Python of its own."""

from service import LIVE_DIR, conda_create, install_once, run

SERVICE = "home-assistant"
FOLDER = LIVE_DIR / SERVICE / "program"
PYTHON = FOLDER / "venv/bin/python"

CONDA = ["python=3.14.8", "uv=0.12.21"]
CORE = "homeassistant==2026.11.0"
# The server runs with --skip-pip, so what its integrations require is installed here.
REQUIREMENTS = [
    "av==19.0.0",
    "gazetteer-matcher==1.1.0",
    "ha-ffmpeg==3.2.2",
    "hassil==3.12.1",
    "home-assistant-frontend==20261028.4",
    "home-assistant-intents==2026.10.27",
    "ical==14.3.1",
    "infrared-protocols==10.5.0",
    "isal==1.8.0",
    "mutagen==1.48.1",
    "numpy==2.3.2",
    "pymicro-vad==1.0.1",
    "pyspeex-noise==1.0.2",
    "PyTurboJPEG==1.8.3",
    "rf-protocols==4.3.0",
]


def install() -> None:
    """Install, unless these versions are already there."""
    install_once(FOLDER, [*CONDA, CORE, *REQUIREMENTS], _install)


def _install() -> None:
    conda = FOLDER / "conda"
    conda_create(conda, CONDA)
    uv = conda / "bin/uv"
    run(uv, "venv", "-q", "-p", conda / "bin/python", FOLDER / "venv")
    pip_install = (uv, "pip", "install", "-q", "--system-certs", "-p", PYTHON)
    run(*pip_install, CORE)
    constraints = next(
        FOLDER.glob("venv/lib/*/site-packages/homeassistant/package_constraints.txt")
    )
    run(*pip_install, "-c", constraints, *REQUIREMENTS)
