"""Installs a pinned Home Assistant into a Python of its own."""

from dataclasses import dataclass
from pathlib import Path

from service import LIVE_DIR, conda_create, install_once, run

SERVICE = "home-assistant"
CONDA = ["python=3.14.8", "uv=0.12.21"]


@dataclass(frozen=True)
class Release:
    """One version of the server."""

    folder: Path
    core: str
    requirements: str
    """The server runs with --skip-pip, so what its integrations require is installed with it."""
    stores_http_settings: bool
    has_mobile_app: bool
    """Whether its requirements cover the Companion app's integration."""

    @property
    def python(self) -> Path:
        """The interpreter that runs it."""
        return self.folder / "venv/bin/python"

    def install(self) -> None:
        """Install, unless these versions are already there."""
        install_once(self.folder, [*CONDA, self.core, *self.requirements.split()], self._install)

    def _install(self) -> None:
        conda = self.folder / "conda"
        conda_create(conda, CONDA)
        uv = conda / "bin/uv"
        run(uv, "venv", "-q", "-p", conda / "bin/python", self.folder / "venv")
        pip_install = (uv, "pip", "install", "-q", "--system-certs", "-p", self.python)
        run(*pip_install, self.core)
        constraints = next(
            self.folder.glob("venv/lib/*/site-packages/homeassistant/package_constraints.txt")
        )
        run(*pip_install, "-c", constraints, *self.requirements.split())


NEWEST = "2026.11"
RELEASES = {
    NEWEST: Release(
        folder=LIVE_DIR / SERVICE / "program",
        core="homeassistant==2026.11.0",
        requirements="""
            av==19.0.0 gazetteer-matcher==1.1.0 ha-ffmpeg==3.2.2 hassil==3.12.1
            home-assistant-frontend==20261028.4 home-assistant-intents==2026.10.27 ical==14.3.1
            infrared-protocols==10.5.0 isal==1.8.0 mutagen==1.48.1 numpy==2.3.2 openai==3.26.0
            pymicro-vad==1.0.1 pyspeex-noise==1.0.2 PyTurboJPEG==1.8.3 rf-protocols==4.3.0
        """,
        stores_http_settings=True,
        has_mobile_app=True,
    ),
    "2026.1": Release(
        folder=LIVE_DIR / SERVICE / "program-2026.1",
        core="homeassistant==2026.1.3",
        requirements="""
            av==16.0.1 ha-ffmpeg==3.2.2 hassil==3.5.0 home-assistant-frontend==20260107.2
            home-assistant-intents==2026.1.6 ical==12.1.2 isal==1.8.0 mutagen==1.47.0 numpy==2.3.2
            pymicro-vad==1.0.1 pyspeex-noise==1.0.2 PyTurboJPEG==1.8.0
        """,
        stores_http_settings=False,
        has_mobile_app=False,
    ),
}
