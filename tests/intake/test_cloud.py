"""Addresses, against servers on loopback: moto for S3 and for Google's XML API, and a small stand-in for Azure."""

import hashlib
import io
import os
import signal
import subprocess
import sys
import tempfile
import threading
import traceback
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from pathlib import Path
from urllib.parse import parse_qs, unquote, urlsplit

import polars as pl
import pytest

from rankcut import intake
from rankcut.errors import RankcutError
from rankcut.intake.sources import cloud
from tests.cli.harness import project, rankcut, run_arguments
from tests.cloud import AZURE_KEY, SECRET, point_at
from tests.intake.reading import FOUR, FOUR_SCORES, job, read, refusal, scores, slices

BUCKETS = (f"bucket{number}" for number in count())
ROWS = pl.DataFrame({"y": [1, 1, 0, 0], "s": [0.9, 0.4, 0.6, 0.1]})
MODIFIED = "Thu, 01 Jan 2026 00:00:00 GMT"


@pytest.fixture(autouse=True)
def confined(tmp_path_factory, monkeypatch):
    """No file of credentials is found, and a request for any other host would go to the closed loopback port."""
    monkeypatch.setenv("HOME", str(tmp_path_factory.mktemp("home")))
    for spell in (str.upper, str.lower):
        for name in ("http_proxy", "https_proxy", "all_proxy"):
            monkeypatch.setenv(spell(name), os.environ["AWS_METADATA_ENDPOINT"])
        monkeypatch.setenv(spell("no_proxy"), "127.0.0.1")
    monkeypatch.setattr(cloud, "RETRIES", 0)


@pytest.fixture(scope="module")
def moto():
    from moto.server import ThreadedMotoServer

    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    yield server.get_host_and_port()[1]
    server.stop()


class Bucket:
    def __init__(self):
        import boto3

        self.name, self.client = next(BUCKETS), boto3.client("s3", endpoint_url=os.environ["AWS_ENDPOINT_URL"])
        self.client.create_bucket(Bucket=self.name)
        self.address = f"s3://{self.name}"

    def put(self, objects):
        for key, content in objects.items():
            self.client.put_object(Bucket=self.name, Key=key, Body=content)

    def upload(self, folder):
        files = (path for path in folder.rglob("*") if path.is_file())
        self.put({path.relative_to(folder.parent).as_posix(): path.read_bytes() for path in files})


@pytest.fixture
def bucket(moto, confined, monkeypatch):
    point_at(monkeypatch, moto)
    return Bucket()


@contextmanager
def serving(reply, monkeypatch):
    """A server whose status and body come from `reply`, which is given the request."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, body = reply(self)
            self.send_response(status)
            for name, value in {"Content-Length": len(body), "Last-Modified": MODIFIED, "ETag": '"1"'}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body.encode() if self.command == "GET" else b"")

        do_HEAD = do_GET

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        point_at(monkeypatch, server.server_port)
        try:
            yield
        finally:
            server.shutdown()


def failure(folder, path):
    with pytest.raises(RankcutError) as caught:
        read(folder, {}, path=path)
    shown = "".join(traceback.format_exception(caught.value))
    assert "s3cret" not in shown and AZURE_KEY not in shown
    return caught.value


@pytest.mark.slow
@pytest.mark.parametrize("scheme", ["s3", "gs"])
def test_an_object_is_hashed_like_a_file_and_its_copy_is_deleted(tmp_path, bucket, scheme, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(cloud, "PART_BYTES", 10)
    bucket.put({"in/my scores [1].csv": FOUR})
    rows = read(tmp_path, {}, path=(address := f"{scheme}://{bucket.name}/in/my scores [1].csv"))
    assert scores(rows) == FOUR_SCORES
    assert [(each.name, each.sha256) for each in rows.inputs] == [(address, hashlib.sha256(FOUR.encode()).hexdigest())]
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
@pytest.mark.parametrize("path", ["t", "t/", "t/*/*.csv", "t/**/*.csv", "t/g=?"])
def test_folders_and_globs_mean_what_they_mean_on_a_disk(tmp_path, bucket, path):
    side = {"t/": "", "t/g=a/": "", "t/_SUCCESS": "", "t/_temporary/x.csv": FOUR, "t2/x.csv": FOUR}
    bucket.put({"t/g=a/p.csv": "y,s\n1,0.9\n0,0.6\n", "t/g=b/p.csv": "y,s\n1,0.4\n0,0.1\n"} | side)
    rows = read(tmp_path, {}, path=f"{bucket.address}/{path}", segments="g", min_group=0)
    assert (scores(rows), slices(rows, "g")) == (FOUR_SCORES, (["a", "b"], ["a", "b"]))


def test_an_azure_container(tmp_path, monkeypatch):
    def reply(request):
        assert request.headers["Authorization"].startswith("SharedKey dummy:")
        url = urlsplit(request.path)
        if "comp=list" not in url.query:
            return (200, FOUR) if unquote(url.path) == "/box/t/s.csv" else (404, "")
        details = f"<Last-Modified>{MODIFIED}</Last-Modified><Etag>1</Etag><Content-Length>{len(FOUR)}</Content-Length>"
        blob = f"<Blob><Name>t/s.csv</Name><Properties>{details}<Content-Type>a</Content-Type></Properties></Blob>"
        blobs = blob if parse_qs(url.query).get("prefix") == ["t/"] else ""
        return 200, f"<EnumerationResults><Blobs>{blobs}</Blobs></EnumerationResults>"

    with serving(reply, monkeypatch):
        assert scores(read(tmp_path, {}, path="az://box/t")) == FOUR_SCORES
        assert "az://box/t/s.csv was last changed" in refusal(tmp_path, {}, path="az://box/t/s.csv", max_age="1 day")


def listing(*keys):
    details = f"<LastModified>2026-01-01T00:00:00Z</LastModified><ETag>1</ETag><Size>{len(FOUR)}</Size>"
    contents = "".join(f"<Contents><Key>{key}</Key>{details}</Contents>" for key in keys)
    return f"<ListBucketResult>{contents}</ListBucketResult>"


@pytest.mark.slow
def test_keys_that_may_read_only_one_folder(tmp_path, monkeypatch):
    def reply(request):
        url = urlsplit(request.path)
        if (prefix := parse_qs(url.query).get("prefix", [""])[0]).startswith("in/t/"):
            return 200, listing("in/t/s.csv") if prefix == "in/t/" else listing()
        return (200, FOUR) if url.path == "/box/in/t/s.csv" else (403, "")

    with serving(reply, monkeypatch):
        for path in ("in/t", "in/t/", "in/t/*.csv", "in/t/s.csv"):
            assert scores(read(tmp_path, {}, path=f"s3://box/{path}")) == FOUR_SCORES
        for path in ("in/other", "in/t/locked.csv"):
            assert "access was refused" in str(failure(tmp_path, f"s3://box/{path}"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("stop", "stalled"),
    [(signal.SIGTERM, "b.csv"), (signal.SIGTERM, "prefix="), (signal.SIGHUP, "b.csv"), (signal.SIGKILL, "b.csv")],
)
def test_a_signal_ends_a_stalled_download_and_leaves_no_copy(tmp_path, monkeypatch, stop, stalled):
    reached, released = threading.Event(), threading.Event()

    def reply(request):
        if stalled in request.path:
            reached.set()
            released.wait()
            request.wfile = io.BytesIO()  # nobody is listening any more
        if "list-type" in request.path:
            return 200, listing("t/a.csv", "t/b.csv") if request.path.endswith(("=t/", "=t%2F")) else listing()
        return (200, FOUR) if request.path.endswith(".csv") else (404, "")

    config = project(
        tmp_path, data={"path": "s3://box/t", "label": "y", "event": 1}, models={"name": "m", "score": "s"}
    )
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    # Under nohup, a child would inherit an ignored SIGHUP.
    command = ["env", "--default-signal=HUP", Path(sys.executable).with_name("rankcut"), "check", config]
    with serving(reply, monkeypatch), subprocess.Popen(command, stderr=subprocess.PIPE, process_group=0) as run:
        try:
            assert reached.wait(120) and list(temporary.iterdir())
            os.killpg(run.pid, stop)
            run.communicate(timeout=25)  # a request is given up after 30 s. The cleaner shares this standard error.
        finally:
            released.set()
            run.kill()
    assert run.returncode in (128 + stop, -stop) and not list(temporary.iterdir())


@pytest.mark.slow
def test_a_delta_table_is_read_through_its_log_and_no_other_way(tmp_path, bucket):
    for rows in (ROWS.with_columns(s=0.5), ROWS):
        options = {"partition_by": "g"}
        rows.with_columns(g=pl.lit("a b")).write_delta(tmp_path / "t", mode="overwrite", delta_write_options=options)
    bucket.upload(tmp_path / "t")
    rows = read(tmp_path, {}, path=f"{bucket.address}/t")
    assert (scores(rows), [each.version for each in rows.inputs]) == (FOUR_SCORES, [1])
    for path in ("t/g=a%20b", "t/*/*.parquet", "**/*.parquet"):
        assert "belongs to a Delta table" in refusal(tmp_path, {}, path=f"{bucket.address}/{path}")


@pytest.mark.parametrize("path", ["t", "t/data/a.csv"])
def test_an_iceberg_table_is_refused(tmp_path, bucket, path):
    bucket.put({"t/data/a.csv": FOUR, "t/metadata/v1.metadata.json": "{}"})
    assert "Iceberg table" in refusal(tmp_path, {}, path=f"{bucket.address}/{path}")


@pytest.mark.parametrize("key", ["t/a.csv", "t/b.csv"])
def test_a_changed_or_added_object_fails_the_run(tmp_path, bucket, key):
    bucket.put({"t/a.csv": FOUR})
    with pytest.raises(RankcutError, match="changed during"), intake.read(job(tmp_path, {}, path=bucket.address)):
        bucket.put({key: FOUR.replace("0.9", "0.8")})


def test_init_takes_an_address(tmp_path, bucket):
    bucket.put({"s.csv": FOUR})
    assert rankcut("init", f"{bucket.address}/s.csv", "--event", 1, "--out", tmp_path / "c.yaml").code == 0
    assert rankcut("check", tmp_path / "c.yaml").code == 0


def test_wrong_addresses(tmp_path, bucket, monkeypatch):
    bucket.put({"t/a.csv": FOUR, "t/b.csv": FOUR + "0,0\n"})
    assert "no such file" in refusal(tmp_path, {}, path=f"{bucket.address}/t/c.csv")
    assert "no such bucket" in refusal(tmp_path, {}, path="s3://absent/a.csv")
    assert "plain path" in refusal(tmp_path, {}, path=f"{bucket.address}/../a.csv")
    monkeypatch.setattr("rankcut.config.bounds.OBJECTS_PER_ADDRESS", 1)
    assert "which is the limit" in refusal(tmp_path, {}, path=f"{bucket.address}/t")


@pytest.mark.parametrize("scheme", ["s3", "gs", "az"])
def test_failures_name_the_cause_and_never_a_credential(tmp_path, monkeypatch, scheme):
    assert "cannot be reached" in str(error := failure(tmp_path, f"{scheme}://box/t")) and error.exit_code == 1
    with serving(lambda request: (403, f"{request.headers} {SECRET}"), monkeypatch):
        assert "access was refused" in str(failure(tmp_path, f"{scheme}://box"))


@pytest.mark.parametrize("engine", ["local", "spark"])
@pytest.mark.parametrize("path", ["s3://id:s3cret/x@box/a.csv", "az://box/a.csv?sv=1&sig=s3cret"])
def test_an_address_with_a_secret_in_it_is_refused(tmp_path, path, engine):
    message = refusal(tmp_path, {}, path=path, config={"engine": engine})
    assert "in the environment" in message and "s3cret" not in message


@pytest.mark.slow
def test_a_run_holds_no_credential_and_verifies_from_the_bucket_or_a_copy(tmp_path, bucket):
    bucket.put({"in/s.csv": FOUR})
    data = {"path": f"{bucket.address}/in/s.csv", "label": "y", "event": 1}
    done = rankcut(*run_arguments(project(tmp_path, data=data, models={"name": "m", "score": "s"})))
    assert not any("s3cret" in text for text in [done.err, *(path.read_text() for path in done.folder.iterdir())])
    assert rankcut("verify", done.folder, "--recompute").code == 0
    bucket.put({"in/s.csv": FOUR + "0,0\n"})
    assert rankcut("verify", done.folder, "--recompute").code == 5
    (tmp_path / "s.csv").write_text(FOUR)
    assert rankcut("verify", done.folder, "--inputs", tmp_path).code == 0
