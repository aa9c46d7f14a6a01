"""Environments that have this one's libraries, but not the checkout."""

import os
import subprocess
import sysconfig
import venv
from pathlib import Path

from tests.web.driving import Server

CHECKOUT = Path(__file__).parents[2]


class Environment:
    def __init__(self, folder):
        venv.create(folder, symlinks=True)
        self.bin = folder / "bin"
        site_packages = sysconfig.get_path("purelib", "venv", {"base": folder})
        # A folder that is added so has its own .pth files, and so the checkout, passed over.
        Path(site_packages, "libraries.pth").write_text(sysconfig.get_path("purelib"))

    def run(self, program, *arguments, **variables):
        done = subprocess.run(
            [self.bin / program, *arguments],
            cwd=self.bin,
            env=os.environ | {"PYTHONPATH": "", **variables},
            capture_output=True,
            text=True,
        )
        assert not done.returncode, done.stderr
        return done.stdout

    def pip(self, command, *arguments):
        offline = ["--quiet", "--no-index", "--no-build-isolation"]
        self.run("python", "-m", "pip", command, *offline, *arguments)


class ServerElsewhere(Server):
    def __init__(self, home, command, *, folder, **environment):
        super().__init__(home, **environment)
        self.command, self.folder = command, folder
        self.environment |= {"GRADIO_SERVER_NAME": "127.0.0.1", "PYTHONPATH": ""}
        self.environment["GRADIO_SERVER_PORT"] = str(self.port)

    def launch(self):
        return subprocess.Popen(self.command, cwd=self.folder, env=self.environment)
