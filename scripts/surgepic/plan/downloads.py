"""Inputs given as URLs, and the local files that stand for them."""

import hashlib
from collections.abc import Mapping

FOLDER = "results/downloads"


class Downloads:
    """Files from one remote folder share a local one, so a `.bed` finds its `.bim` and `.fam`."""

    def __init__(self) -> None:
        self.folders: dict[str, str] = {}

    def locate(self, source: str) -> str:
        """The local path of a file name or URL."""
        if not source.startswith(("http://", "https://")):
            return source
        address, mark, query = source.partition("?")
        # The readers go by a file's name, which Zenodo puts before a last `/content`.
        ending = "/content" if address.endswith("/content") else ""
        remote, _, name = address.removesuffix(ending).rpartition("/")
        template = f"{remote}/{{name}}{ending}{mark}{query}"
        folder = hashlib.sha256(template.encode()).hexdigest()[:12]
        self.folders[folder] = template
        return f"{FOLDER}/{folder}/{name}"


def url_of(folders: Mapping[str, str], folder: str, name: str) -> str:
    """The URL behind a local download."""
    return folders[folder].replace("{name}", name)
