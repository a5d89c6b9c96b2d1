"""What the tests of explore and tune share."""

import json
import shutil
from pathlib import Path
from typing import Any

import support

Json = dict[str, Any]
SHAPES = Path(__file__).resolve().parent / "shapes.c"


class SearchTest(support.DirectoryTest):
    def report(self, subcommand: str, *arguments: str | Path) -> Json:
        """The subcommand's JSON. What it told the user is left in self.said."""
        done = self.execute(support.RTLCC, subcommand, "--json=report.json", *arguments)
        self.said = done.stderr.decode()
        self.assertEqual(done.returncode, 0, self.said)
        return json.loads(self.read("report.json"))

    def functions(self, subcommand: str, *arguments: str | Path) -> dict[str, Json]:
        return {entry["name"]: entry for entry in self.report(subcommand, *arguments)["functions"]}

    def discard_temporaries(self) -> None:
        """Removes what a process that was killed outright could not."""
        for path in self.temporaries.iterdir():
            shutil.rmtree(path)
        for path in self.directory.glob(".rtlcc*"):
            path.unlink()
