"""Objects in S3, Google Cloud Storage and Azure, copied to a private folder so that they are read like local files.

Listing an address puts an empty stand-in for each object in that folder. Folders, globs and tables then mean what they
mean on a disk, and only the files that they select are downloaded.
"""

import os
import re
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import as_completed
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice, takewhile
from pathlib import Path
from typing import Any

from rankcut.config import bounds
from rankcut.errors import InputError, RankcutError
from rankcut.intake.sources import addresses, table_folders
from rankcut.intake.sources.deadline import in_background
from rankcut.intake.sources.files import InputFile, changed_input_error, missing_extra_error
from rankcut.intake.sources.private_folder import PrivateFolder

DOWNLOADS_AT_ONCE = 8
RETRIES = 5
PART_BYTES = 1 << 23  # a large object comes in parts, since each request has half a minute
DELTA_METADATA = re.compile(rf"(^|/)({table_folders.DELTA_LOG}/|deletion_vector_[^/]*\.bin$)")
NO_BUCKET = r"nosuchbucket|containernotfound"
# The library's own words may quote a signed address or the server's reply, so only these fixed ones are passed on.
CAUSES = {
    r"account must be specified": "no storage account is named in AZURE_STORAGE_ACCOUNT_NAME",
    r"api/token|computemetadata|oauth2|token request": "no usable credentials are in the environment",
    r"403 forbidden|401 unauthorized|privileges|valid authentication": "access was refused",
    r"redirect|authorizationheadermalformed": "the bucket is in another region than AWS_REGION names",
    NO_BUCKET: "there is no such bucket or container",
    r"badscheme|builder error": "its endpoint is not https, and plain http has not been allowed",
    r"timed ?out": "it did not answer in time",
    r"certificate": "its certificate is not trusted",
    r"connect|dns|sending request": "the server cannot be reached",
}


@dataclass(frozen=True)
class _StoredObject:
    bucket: str  # with its scheme, such as s3://scores
    key: str
    size: int
    tag: str | None  # the ETag, which changes with the content
    modified: float

    @property
    def address(self) -> str:
        return f"{self.bucket}/{self.key}"


class CloudMirror:
    """The local copies of one run's objects. `close` deletes them."""

    def __init__(self) -> None:
        self._folder: PrivateFolder | None = None
        self._stores: dict[str, Any] = {}
        self._listed: dict[Path, _StoredObject] = {}
        self._downloaded: dict[Path, _StoredObject] = {}
        self._addresses: set[str] = set()

    def folder_for(self, address: str, setting: str) -> Path:
        """Mirror the names that the address could mean, and give the folder that stands for its scheme."""
        scheme, rest = addresses.split(address, setting)
        name, *steps = rest.split("/")
        fixed = list(takewhile(lambda step: not re.search(r"[*?\[]", step), steps))
        bucket, prefix = f"{scheme}://{name}", "/".join(fixed)
        self._folder = self._folder or PrivateFolder()
        folder = self._folder.path / scheme
        with _failures(address):
            listing = islice(self._objects(bucket, prefix), bounds.OBJECTS_PER_ADDRESS + 1)
            found = in_background(lambda: list(listing)).result()
        if len(found) > bounds.OBJECTS_PER_ADDRESS:
            raise InputError(
                f"{setting}: {bucket}/{prefix} holds over {bounds.OBJECTS_PER_ADDRESS:,} objects, which is the limit. "
                "Name a folder within it."
            )
        listed = {folder / name / item.key: item for item in found}
        for path, item in self._downloaded.items():
            if path.is_relative_to(folder / name / prefix) and listed.get(path) != item:
                raise changed_input_error(item.address)
        self._add_stand_ins(listed)
        if address not in self._addresses:
            self._addresses.add(address)
            self._refuse_enclosing_table(bucket, fixed, address, setting)
            self._copy({path: item for path, item in listed.items() if item.size and DELTA_METADATA.search(item.key)})
        return folder

    def download(self, files: Sequence[InputFile]) -> None:
        """Put the content in place of these files' stand-ins. Local files are left alone."""
        paths = [file.path for file in files if file.path in self._listed and file.path not in self._downloaded]
        wanted = {path: self._listed[path] for path in paths}
        self._copy(wanted)
        self._downloaded |= wanted

    def close(self) -> None:
        if self._folder:
            self._folder.delete()

    def _store(self, bucket: str) -> Any:
        if bucket not in self._stores:
            try:
                from obstore.store import from_url
            except ImportError:
                raise missing_extra_error(f"Reading from {bucket}", "cloud") from None
            self._stores[bucket] = from_url(bucket, retry_config={"max_retries": RETRIES})
        return self._stores[bucket]

    def _objects(self, bucket: str, prefix: str) -> Iterator[_StoredObject]:
        """The object of that name or, if there is none, all objects in the folder of that name."""
        store, items, denial = self._store(bucket), [], None
        try:
            items = [store.head(prefix)] if prefix else []
        except FileNotFoundError:
            pass
        except Exception as error:
            if not _is_denial(error):
                raise
            denial = error  # keys that may read only folder/* may not ask about the name of the folder itself
        is_file = items and items[0]["size"]  # some tools mark a folder with an empty object
        for item in items if is_file else chain(items, chain.from_iterable(store.list(prefix or None))):
            tag, modified, denial = item["e_tag"], item["last_modified"].timestamp(), None
            yield _StoredObject(bucket, item["path"], item["size"], tag and tag.strip('"'), int(modified))
        if denial:
            raise denial

    def _add_stand_ins(self, listed: dict[Path, _StoredObject]) -> None:
        folders = {folder for path in listed for folder in path.parents}
        for path, item in listed.items():
            is_marker = not item.size and (not path.suffix or path in folders or item.key.endswith("$folder$"))
            if path not in self._listed and not is_marker:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.touch()
                self._listed[path] = item

    def _refuse_enclosing_table(self, bucket: str, steps: Sequence[str], address: str, setting: str) -> None:
        """The folders above the address are not mirrored, so each is asked whether it is a table."""

        def names_in(folder: Sequence[str], subfolder: str) -> list[str]:
            try:
                page: Any = next(iter(self._store(bucket).list("/".join([*folder, subfolder]), chunk_size=1000)), [])
            except Exception as error:
                if _is_denial(error):
                    return []  # the credentials may be limited to the address itself
                raise
            return [item["path"].rpartition("/")[2] for item in page]

        for depth in range(len(steps)):
            with _failures(address):
                kind = in_background(partial(table_folders.table_kind, partial(names_in, steps[:depth]))).result()
            if kind:
                raise table_folders.inside_table_error(setting, address, kind)

    def _copy(self, objects: dict[Path, _StoredObject]) -> None:
        def copy(path: Path, item: _StoredObject) -> None:
            with _failures(item.address), path.open("r+b") as file:  # its stand-in, unless the folder is gone
                for start in range(0, item.size, PART_BYTES):
                    part = {"range": (start, min(start + PART_BYTES, item.size))} if item.size > PART_BYTES else None
                    content = self._store(item.bucket).get(item.key, options=part)
                    if item.tag and (content.meta["e_tag"] or item.tag).strip('"') != item.tag:
                        raise changed_input_error(item.address)
                    file.write(content.bytes())
            os.utime(path, (item.modified, item.modified))  # for data.max_age

        def copy_waiting() -> None:
            for path, item in waiting:
                if not stopped.is_set():
                    copy(path, item)

        waiting, stopped = iter(objects.items()), threading.Event()  # the threads share the one iterator
        try:
            for done in as_completed(
                [in_background(copy_waiting) for _ in range(min(DOWNLOADS_AT_ONCE, len(objects)))]
            ):
                done.result()
        finally:
            stopped.set()


def _is_denial(error: Exception) -> bool:
    from obstore.exceptions import PermissionDeniedError

    return isinstance(error, PermissionDeniedError) or bool(re.search(r"\b403 Forbidden", str(error)))


@contextmanager
def _failures(address: str) -> Iterator[None]:
    """Word a failed request without the library's own text. A fault of the local disk is left as it is."""
    try:
        yield
    except RankcutError:
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.errno:
            raise
        said = str(error).lower()
        sign = next((sign for sign in CAUSES if re.search(sign, said)), "")
        message = f"{address} cannot be read: {CAUSES.get(sign, 'the request failed')}."
        raise (InputError if sign == NO_BUCKET else RankcutError)(message, cause="unreadable_file") from None
