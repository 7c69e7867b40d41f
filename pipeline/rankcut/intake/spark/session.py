"""The Spark session of a run, and Spark's failures as rankcut's errors."""

import os
import re
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from rankcut.errors import InputError, RankcutError

CATALOG = "spark.sql.catalogImplementation"
CONNECT = (
    "`engine: spark` does not work with Spark Connect, which cannot broadcast. "
    "Unset SPARK_REMOTE and use a classic session, or use `engine: local`."
)


@dataclass
class _SharedSession:
    """A process has one Spark context. If rankcut started it, the last of the runs that share it stops it."""

    runs: int = 0
    stop: Callable[[], None] | None = None


_shared, _lock = _SharedSession(), threading.Lock()


@contextmanager
def session(*, with_catalog: bool) -> Iterator[Any]:
    """The caller's session, from whichever thread made it, or else one that lasts for this run."""
    with _lock:
        spark = _existing_session() or _new_session(with_catalog)
        _shared.runs += 1
    try:
        yield spark
    finally:
        with _lock:
            _shared.runs -= 1
            if _shared.stop and not _shared.runs:
                stop, _shared.stop = _shared.stop, None
                stop()


def _existing_session() -> Any:
    try:
        from pyspark.errors import PySparkRuntimeError
        from pyspark.sql import SparkSession
        from pyspark.util import is_remote_only
    except ImportError:
        raise RankcutError("`engine: spark` needs PySpark. Install rankcut[spark].", cause="missing_library") from None
    environment = os.environ
    if (
        is_remote_only()
        or "SPARK_CONNECT_MODE_ENABLED" in environment  # PySpark sets it when it makes a Connect session
        or environment.get("SPARK_API_MODE", "").lower() == "connect"
    ):
        raise InputError(CONNECT)
    try:
        return SparkSession.active()  # unlike getActiveSession, it also sees a session of another thread
    except PySparkRuntimeError:
        pass
    if "SPARK_REMOTE" in environment or re.search(
        r"--remote\b|spark\.remote", environment.get("PYSPARK_SUBMIT_ARGS", "")
    ):
        raise InputError(CONNECT)
    return None


def _new_session(with_catalog: bool) -> Any:
    from pyspark import SparkConf, SparkContext
    from pyspark.sql import SparkSession

    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)  # the workers must be able to import this package
    is_callers = SparkContext._active_spark_context is not None  # a context without a session
    with failures("Spark did not start"):
        context = SparkContext.getOrCreate(SparkConf().set("spark.ui.showConsoleProgress", "false"))
        builder = SparkSession.builder
        # Spark's own shells see the Hive metastore, but a program sees an empty catalog unless it asks.
        if with_catalog and not context.getConf().contains(CATALOG):
            builder = builder.enableHiveSupport()
        spark = builder.getOrCreate()
    if not is_callers:
        _shared.stop = spark.stop
    return spark


@contextmanager
def failures(what: str) -> Iterator[None]:
    from py4j.protocol import Py4JError
    from pyspark.errors import AnalysisException, PySparkException

    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")  # only Arrow is used here
            yield
    except (Py4JError, PySparkException, OSError) as error:
        lines = str(error).strip().splitlines()
        reason = next(
            (line for line in reversed(lines) if re.match(r"(Caused by: |: )?[\w.]+(Error|Exception): ", line)),
            lines[0],
        )
        raise (InputError if isinstance(error, AnalysisException) else RankcutError)(
            f"{what}: {reason[:500]}"
        ) from None
