"""Outside data, fetched from a pinned address and checked by SHA-256."""

import hashlib
import logging
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from core.support.errors import WorkbenchError
from core.support.files import file_error
from core.support.progress import Progress

_TIMEOUT = 30


class Download(NamedTuple):
    """Some files at one address, and the folder that keeps them."""

    title: str
    address: str
    sha256: Mapping[str, str]
    """By the name of each file."""
    folder: Path
    otherwise: str
    """What the user can do if it fails, such as "name a folder with the files"."""

    @property
    def is_done(self) -> bool:
        try:
            return all(
                hashlib.sha256((self.folder / name).read_bytes()).hexdigest() == expected
                for name, expected in self.sha256.items()
            )
        except OSError:
            return False

    def fetch(self, progress: Progress) -> None:
        """The folder appears whole or not at all."""
        folder = self.folder
        made = [parent for parent in folder.parents if not parent.exists()]
        try:
            folder.parent.mkdir(parents=True, exist_ok=True)
            with TemporaryDirectory(dir=folder.parent) as scratch:
                for done, name in enumerate(self.sha256):
                    progress(done / len(self.sha256))
                    self._retrieve(name, Path(scratch, "files"))
                if not self.is_done:  # Another process may have been quicker.
                    shutil.rmtree(folder, ignore_errors=True)
                    Path(scratch, "files").rename(folder)
        except OSError as error:
            if not self.is_done:
                raise file_error("write", folder, error) from error
        finally:
            for parent in made:
                with suppress(OSError):
                    parent.rmdir()

    def _retrieve(self, name: str, folder: Path) -> None:
        import pooch
        from requests.exceptions import HTTPError, InvalidSchema, MissingSchema, RequestException

        address, downloader = f"{self.address.rstrip('/')}/{name}", pooch.HTTPDownloader(timeout=_TIMEOUT)
        pooch.get_logger().setLevel(logging.WARNING)
        try:
            pooch.retrieve(address, self.sha256[name], name, folder, downloader=downloader)
            return
        except HTTPError as error:
            cause = f"the server answered {getattr(error.response, 'status_code', 'with an error')}"
        except (InvalidSchema, MissingSchema):
            cause = "that address does not begin with http:// or https://"
        except RequestException:
            cause = "the connection failed"
        except ValueError:
            cause = "what came is not the expected file"
        raise WorkbenchError(
            f"Cannot download {self.title} from {address}, since {cause}; try again, or {self.otherwise}."
        )
