"""Packages from Debian unstable, fetched with the host's apt and mirror. No root is needed."""

import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from zelit.errors import ZelitError
from zelit.install import cache, programs

_KEYRING = Path("/usr/share/keyrings/debian-archive-keyring.gpg")

# Read after the host's settings, so its proxies apply, and its hooks, pins and state do not.
_SETTINGS = """
#clear APT::Update::Pre-Invoke;
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
#clear APT::Install;
#clear APT::Architectures;
#clear APT::Default-Release;
#clear AptCli::Hooks;
APT::Architecture "amd64";
APT::Install-Recommends "false";
APT::Update::Error-Mode "any";
APT::Get::AllowUnauthenticated "false";
Acquire::AllowInsecureRepositories "false";
Debug::NoLocking "true";
Dir::Cache "{folder}";
Dir::Cache::pkgcache "pkgcache.bin";
Dir::Log "{folder}";
Dir::State "{folder}";
Dir::State::status "{folder}/status";
Dir::Etc::SourceList "{folder}/sources.list";
Dir::Etc::SourceParts "{folder}/none";
Dir::Etc::Preferences "{folder}/none/preferences";
Dir::Etc::PreferencesParts "{folder}/none";
"""


class Apt:
    """An apt for which nothing is installed, and that keeps all its state in one folder."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        signed = f" signed-by={_KEYRING}" if _KEYRING.exists() else ""
        source = f"deb [target=Packages{signed}] {_mirror(folder)} unstable main\n"
        for name in ("lists/partial", "archives/partial", "none"):
            (folder / name).mkdir(parents=True)
        (folder / "status").touch()
        (folder / "sources.list").write_text(source, "utf-8")
        (folder / "apt.conf").write_text(_SETTINGS.format(folder=folder), "utf-8")
        self._run("apt-get", "update")

    def newest(self, stem: str) -> str:
        """A library's package, whose name ends in a number that rises with its ABI."""
        names = re.findall(rf"(?m)^{re.escape(stem)}\d+$", self._run("apt-cache", "pkgnames", stem))
        if not names:
            raise ZelitError(f"Debian unstable has no package {stem}N")
        return str(max(names, key=lambda name: int(name.removeprefix(stem))))

    def download(self, packages: Sequence[str]) -> list[Path]:
        """Their files, and those of all that they depend on."""
        self._run("apt-get", "install", "--download-only", "--yes", *packages)
        return sorted(self._folder.glob("archives/*.deb"))

    def _run(self, program: str, *arguments: str) -> str:
        command = [program, "--quiet", "--config-file", str(self._folder / "apt.conf"), *arguments]
        return programs.run(command, "fetch from Debian unstable", scratch=self._folder)


@contextmanager
def apt(scratch: Path) -> Iterator[Apt]:
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        yield Apt(Path(folder))


def unpack(packages: Sequence[str]) -> Path:
    """A cached root folder with the packages, at the versions that were current at first use."""
    what = ", ".join(packages)

    def make(root: Path) -> None:
        with apt(root) as unstable:
            extract(unstable.download(packages), root)

    return cache.ensure("debian/packages", packages, make, f"fetching {what} from Debian unstable")


def extract(files: Iterable[Path], root: Path) -> None:
    if not shutil.which("dpkg-deb"):
        raise ZelitError(
            "dpkg-deb is missing, and zelit unpacks .deb files with it. Install the package dpkg, "
            "or unpack the files into one folder and give that to --driver."
        )
    for file in files:
        programs.run(["dpkg-deb", "--extract", file, root], f"unpack {file}", scratch=root)


def _mirror(scratch: Path) -> str:
    """The host's own mirror of Debian. Its other sources, such as the security archive, aren't."""
    if not shutil.which("apt-get"):
        raise ZelitError("this host has no apt")
    listing = ["apt-get", "indextargets", "--format", "$(REPO_URI)"]
    by_label = programs.run([*listing, "Label: Debian"], "list apt's sources", scratch=scratch)
    # Before the host's first `apt-get update`, apt knows no label.
    every = programs.run([*listing, "--no-release-info"], "list apt's sources", scratch=scratch)
    by_name = [uri for uri in every.split() if urlsplit(uri).path == "/debian/"]
    for uri in (*by_label.split(), *by_name):
        if re.match(r"[\w+]+:/", uri):
            return uri
    raise ZelitError("this host's apt uses no mirror of Debian")
