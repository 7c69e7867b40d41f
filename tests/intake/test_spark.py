import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import date, datetime
from pathlib import Path

import polars as pl
import pytest

from rankcut import intake
from rankcut.errors import RankcutError
from rankcut.workflow.evaluate import evaluate
from tests.decision import policy_rows
from tests.decision.test_saving_changes import MONTHS, SINCE, declining
from tests.intake.reading import FOUR, assert_same_numbers, job, numbers_of, read, refusal, scores, write
from tests.intake.synthetic import SETTINGS, synthetic
from tests.privacy.test_grid import drawn_rows

SPARK = {"engine": "spark"}
ON_SPARK = SETTINGS | {"config": SETTINGS["config"] | SPARK}
PAIR = pl.DataFrame({"id": ["a", "b"], "y": [1, 0], "s": [0.9, 0.1]})
OPTIONS = {
    "spark.master": "local-cluster[2,1,1024]",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
    "spark.sql.session.timeZone": "America/New_York",
    "spark.sql.shuffle.partitions": "2",
}


@pytest.mark.parametrize(
    ("files", "settings", "words"),
    [
        ({"s.csv": FOUR}, {}, "not Parquet"),
        ({"s.parquet": PAIR}, {"cluster": "id"}, "data.cluster does not work"),
        ({}, {"query": "select 1", "connection_env": "X"}, "data.query does not work"),
        ({"s.parquet": PAIR}, {"id": "id", "models": [{"name": "m", "score": "s", "path": "m"}]}, "path does not work"),
        ({}, {"path": "frame", "frame": PAIR}, "frame"),
        ({"a.parquet": PAIR, "b.parquet": PAIR.cast({"s": pl.Float32})}, {"path": "*.parquet"}, "differs in type"),
        ({"s.parquet": PAIR}, {"path": ["s.parquet", "s3://bucket/s.parquet"]}, "mix of addresses"),
        ({"s": FOUR}, {"format": "csv"}, "data.format"),
    ],
)
def test_what_does_not_work_is_refused_before_spark_starts(tmp_path, monkeypatch, files, settings, words):
    monkeypatch.setitem(sys.modules, "pyspark.sql", None)
    assert words in refusal(tmp_path, files, config=SPARK, **settings)


@pytest.mark.spark
@pytest.mark.parametrize(
    "setting",
    [
        ("SPARK_REMOTE", "sc://127.0.0.1:1"),
        ("SPARK_CONNECT_MODE_ENABLED", "1"),
        ("PYSPARK_SUBMIT_ARGS", "--remote sc://127.0.0.1:1 pyspark-shell"),
    ],
)
def test_spark_connect_is_refused_before_anything_starts(tmp_path, monkeypatch, setting):
    monkeypatch.setenv(*setting)
    monkeypatch.setattr("pyspark.SparkContext.getOrCreate", None)
    assert "Spark Connect" in refusal(tmp_path, {}, table="t", config=SPARK)


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    import pyspark
    from pyspark.sql import SparkSession

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_HOME", str(Path(pyspark.__file__).parent))
        patch.setenv("SPARK_SCALA_VERSION", "2.13")
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        options = OPTIONS | {"spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse"))}
        session = SparkSession.builder.config(map=options).getOrCreate()
        yield session
        session.stop()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Partition folders, Float32 scores, and times whose zone decides their quarter."""
    folder = tmp_path_factory.mktemp("rows")
    rows = synthetic(6000).cast({"s": pl.Float32, "day": pl.Datetime("us")})
    rows = rows.with_columns(pl.col("day").dt.replace_time_zone("Asia/Tokyo"))
    assert datetime(2026, 4, 1) in rows["day"].dt.replace_time_zone(None)
    for (band,), part in rows.partition_by("band", as_dict=True, include_key=False).items():
        write(folder / f"t[1]/band=0{band}%20+/part.parquet", part)
    return folder


@pytest.fixture(scope="module")
def expected(folder):
    return numbers_of(evaluate(job(folder, {}, path="t[1]", **SETTINGS)))


@pytest.mark.spark
def test_the_engines_agree(spark, folder, expected, capfd):
    assert_same_numbers(numbers_of(evaluate(job(folder, {}, path="t[1]", **ON_SPARK))), expected, 1e-10)
    assert capfd.readouterr().out == ""


@pytest.mark.spark
def test_the_engines_agree_on_savings_since_a_change_and_on_capacity(spark, tmp_path):
    declining().write_parquet(tmp_path / "s.parquet")
    config = SINCE | {"scenarios": [{"name": "s", "prevalence": "observed", "capacity": 4500}]}
    settings = MONTHS | {"path": "s.parquet", "models": config.pop("models")}
    local, on_spark = (evaluate(job(tmp_path, {}, config=config | engine, **settings)) for engine in ({}, SPARK))
    assert local.decision.since_change.savings
    assert_same_numbers(numbers_of(on_spark), numbers_of(local), 1e-10)


@pytest.mark.spark
def test_the_engines_agree_on_unlabelled_rows_inputs_and_a_reference(spark, tmp_path):
    rows = synthetic(4000).with_columns(y=pl.when(pl.col("points") > 560).then("y"))
    files = {"a.parquet": rows[:1500], "b.parquet": rows[1500:3000], "then.parquet": rows[3000:].drop("day")}
    window = {"length": f"{(date.today() - date(2026, 8, 15)).days} days", "from": "day"}
    settings = SETTINGS | {"path": ["a.parquet", "b.parquet"], "outcome_window": window, "reference": "then.parquet"}
    settings |= {"inputs": ["region", "amount", "flagged"], "weight": {"column": "w", "kind": "sampling"}}
    on_spark = settings | {"config": ON_SPARK["config"]}
    local = evaluate(job(tmp_path, files, **settings))
    assert {check.reason for check in local.stability.unlabelled_checks} == {"immature", "excluded"}
    assert local.ranking.reference and local.stability.input_psi and local.outlook.rules
    assert_same_numbers(numbers_of(evaluate(job(tmp_path, {}, **on_spark))), numbers_of(local), 1e-10)
    assert "'02999', an id that is also among" in refusal(tmp_path, {"then.parquet": rows[2999:]}, **on_spark)


@pytest.mark.spark
def test_the_engines_agree_with_no_label(spark, tmp_path):
    settings = {"label": None, "event": None, "period": SETTINGS["period"], "inputs": ["region", "points"]}
    settings |= {"models": [{"name": "m", "score": "s", "threshold": 0.3}]}
    files = {"s.parquet": synthetic(2000)}
    local, on_spark = (numbers_of(evaluate(job(tmp_path, files, config=config, **settings))) for config in ({}, SPARK))
    assert local["stability"]["flags"]
    assert_same_numbers(on_spark, local, 1e-10)


@pytest.mark.spark
def test_the_engines_agree_after_a_task_is_retried(spark, folder, expected, tmp_path, monkeypatch):
    from rankcut.intake.spark.engine import SparkSample

    fold = SparkSample.fold

    def failing_once(sample, tally, add, kinds):
        def flaky(block):
            from pyspark import TaskContext

            result, task = tally(block), TaskContext.get()
            if task.partitionId() == 0 and task.attemptNumber() == 0:
                (tmp_path / "failed").touch()
                raise OSError("a lost disk")
            return result

        return fold(sample, flaky, add, kinds)

    monkeypatch.setattr(SparkSample, "fold", failing_once)
    assert_same_numbers(numbers_of(evaluate(job(folder, {}, path="t[1]", **ON_SPARK))), expected, 1e-10)
    assert (tmp_path / "failed").exists()


@pytest.mark.spark
def test_a_table_has_a_digest_of_its_rows_and_must_not_change(spark, tmp_path):
    def publish(rows, partitions):
        spark.createDataFrame(rows, "y int, S double").repartition(partitions).createOrReplaceTempView("scores")

    rows, settings = [(1, 0.9), (0, 0.1), (0, 0.2)], {"table": "scores", "config": SPARK}
    publish(rows, 1)
    first = read(tmp_path, {}, **settings)
    publish(rows[::-1], 3)
    with pytest.raises(RankcutError, match="changed during"), intake.read(job(tmp_path, {}, **settings)) as second:
        assert (second.inputs, second.data) == (first.inputs, first.data)
        assert second.sample.fold(lambda block: block.size, int.__add__) == 2
        publish([*rows[:2], (0, 0.3)], 1)
    assert "absent" in refusal(tmp_path, {}, table="absent", config=SPARK)


@pytest.mark.spark
@pytest.mark.parametrize(
    ("changed", "words"),
    [({"s": float("inf")}, "id 'c': column 's' is inf"), ({"y": 2}, "is '2'"), ({"id": " a"}, "the id 'a'")],
)
def test_rows_are_checked_across_partitions(spark, tmp_path, changed, words):
    files = {"a.parquet": PAIR, "b.parquet": pl.DataFrame({"id": "c", "y": 0, "s": 0.5} | changed)}
    assert words in refusal(tmp_path, files, path="*.parquet", id="id", config=SPARK)


@pytest.mark.spark
def test_times_that_spark_wrote_fall_in_the_same_periods_on_both_engines(spark, tmp_path):
    spark.sql("select id as y, id as s, timestamp'2026-04-01 01:00:00Z' as at from range(2)").write.parquet(
        f"{tmp_path}/t"
    )
    settings = {"path": "t", "period": {"column": "at", "every": "month"}}
    for config in ({}, SPARK):
        assert read(tmp_path, {}, config=config, **settings).sample.slices == {"at": ["2026-04"]}


@pytest.mark.spark
@pytest.mark.parametrize("engine", [{}, SPARK])
def test_a_condition_on_int96_times_beside_a_vector_on_both_engines(spark, tmp_path, engine):
    from pyspark.ml.functions import array_to_vector

    closed = "if(id < 2, timestamp'9999-12-31 00:00:00Z', timestamp'2026-01-01 12:00:00Z') as closed"
    rows = spark.sql(f"select id % 2 as y, id as s, string(id * 20) as n, array(0.1d) as v, {closed} from range(8)")
    rows.withColumn("v", array_to_vector("v")).coalesce(1).write.parquet(str(tmp_path / "t"))
    found = read(tmp_path, {}, path="t", config=engine, where="closed = '9999-12-31' or trim(n) > 100")
    assert scores(found) == ([1, 7], [0, 6])


@pytest.mark.spark
def test_the_limit_on_events(spark, folder, monkeypatch):
    monkeypatch.setattr("rankcut.config.bounds.SPARK_EVENT_SCORES", 300)
    assert "limit for `engine: spark` is 100 with 3 models" in refusal(folder, {}, path="t[1]", **ON_SPARK)


@pytest.mark.spark
def test_events_that_crowd_into_one_partition_are_all_collected(spark, tmp_path, monkeypatch):
    monkeypatch.setattr("rankcut.config.bounds.SPARK_EVENT_SCORES", 3)
    files = {"a.parquet": pl.DataFrame({"y": [1] * 3, "s": [0.7, 0.8, 0.9]}), "b.parquet": PAIR.filter(y=0).drop("id")}
    assert list(read(tmp_path, files, path="*.parquet", config=SPARK).sample.events.scores["m"]) == [0.7, 0.8, 0.9]


@pytest.mark.spark
def test_a_run_on_another_thread_leaves_the_callers_session_running(spark, tmp_path):
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(read, tmp_path, {"s.parquet": PAIR}, config=SPARK).result().data.rows_used == 2
    assert spark.range(3).count() == 3


@pytest.mark.spark
def test_a_delta_table_is_read_through_its_log_and_no_other_way(spark, tmp_path):
    for rows in (pl.concat([PAIR, PAIR]), PAIR):
        rows.write_delta(tmp_path / "t", mode="overwrite", delta_write_options={"partition_by": "id"})
    rows = read(tmp_path, {}, path="t", segments="id", config=SPARK, min_group=0)
    assert (rows.data.rows_used, rows.sample.slices, rows.inputs[0].version) == (2, {"id": ["a", "b"]}, 1)
    spark.read.parquet(f"{tmp_path}/t/id=a").createOrReplaceTempView("raw")
    for source in ({"path": f"file://{tmp_path}/t"}, {"table": f"parquet.`{tmp_path}/t`"}, {"table": "raw"}):
        assert "belongs to a Delta table" in refusal(tmp_path, {}, config=SPARK, **source)


@pytest.mark.spark
def test_an_address_is_read_unless_it_leads_into_an_iceberg_table(spark, tmp_path):
    settings = {"path": f"file://{tmp_path}/my t/data", "config": SPARK}
    assert read(tmp_path, {"my t/data/a.parquet": PAIR}, **settings).data.rows_used == 2
    assert "Iceberg table" in refusal(tmp_path, {"my t/metadata/v1.metadata.json": "{}"}, **settings)


@pytest.mark.spark
def test_the_command_makes_its_own_session_sees_the_metastore_and_prints_only_the_run_folder(tmp_path):
    write(tmp_path / "rows/s.parquet", PAIR)
    (tmp_path / "c.yaml").write_text(job(tmp_path, {}, table="scores", config=SPARK).text)
    options = "--master local[1] --conf spark.ui.enabled=false pyspark-shell"
    environment = os.environ | {"PYSPARK_SUBMIT_ARGS": options, "SPARK_LOCAL_IP": "127.0.0.1"}
    create = f"create external table scores (y bigint, s double) stored as parquet location '{tmp_path}/rows'"
    program = f"import pyspark.sql as s; s.SparkSession.builder.enableHiveSupport().getOrCreate().sql({create!r})"
    rankcut = [Path(sys.executable).with_name("rankcut"), "run", "c.yaml", "--format", "json"]
    for command in ([sys.executable, "-c", program], rankcut):
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
    assert (tmp_path / done.stdout.removesuffix("\n") / "results.json").is_file()


@pytest.mark.spark
def test_the_engines_agree_on_limits_with_sampling_weights(spark, tmp_path):
    rows = synthetic(1500).with_columns(w=pl.col("w") + 0.5).drop_nulls()
    write(tmp_path / "t.parquet", rows)
    limits = [{"metric": metric, "by": "band", "red": 0.3} for metric in ("ks", "average_precision", "brier", "slope")]
    limits += [{"metric": metric, "versus": "points", "red": 0} for metric in ("auc", "sensitivity", "cost")]
    limits += [{"metric": "psi", "red": 0.1}, {"metric": "auc", "versus": "points", "by": "band", "red": 0}]
    settings = SETTINGS | {"weight": {"column": "w", "kind": "sampling"}, "path": "t.parquet"}
    local, on_spark = (
        evaluate(job(tmp_path, {}, **settings | {"config": SETTINGS["config"] | {"limits": limits, "engine": engine}}))
        for engine in ("local", "spark")
    )
    assert all(limit.interval for limit in on_spark.limits)
    assert [limit.statement for limit in on_spark.limits] == [limit.statement for limit in local.limits]
    assert_same_numbers(numbers_of(on_spark), numbers_of(local), 1e-8)


@pytest.mark.spark
def test_the_engines_lay_the_same_grid_from_sketches_of_other_blocks(spark, tmp_path):
    rows = drawn_rows(90_000, "distinct")
    for number, part in enumerate(pl.DataFrame(rows).iter_slices(30_000)):
        write(tmp_path / f"t/part-{number}.parquet", part)
    models = [{"name": "m", "score": "s", "probability": True, "threshold": 0.3}]
    settings = {"path": "t", "models": models, "weight": {"column": "w", "kind": "sampling"}}
    local, on_spark = (evaluate(job(tmp_path, {}, config=engine, **settings)) for engine in ({}, SPARK))
    assert len(local.ranking.models[0].roc) > 100
    assert_same_numbers(numbers_of(on_spark), numbers_of(local), 1e-9)


@pytest.mark.spark
def test_the_same_groups_are_pooled_and_the_same_counts_withheld(spark, folder):
    def numbers(settings):
        config = settings["config"] | {"privacy": {"min_cell": 11}}
        return numbers_of(evaluate(job(folder, {}, path="t[1]", **settings | {"config": config})))

    local = numbers(SETTINGS)
    slices = local["decision"]["slices"]
    assert {each["withheld"] for each in slices} == {True, False}
    assert "(small groups)" in {each["value"] for each in slices}
    assert_same_numbers(numbers(ON_SPARK), local, 1e-9)


@pytest.mark.spark
@pytest.mark.parametrize("unknown", [{}, {"outcome_known_if": "s < 0.7"}], ids=["known", "unknown outcomes"])
def test_the_engines_agree_on_policies(spark, tmp_path, unknown):
    rows = policy_rows.policy_rows(3000)
    files, config = {"a.parquet": rows[:1000], "b.parquet": rows[1000:]}, dict(policy_rows.CONFIG)
    settings = policy_rows.DATA | unknown | {"path": "*.parquet", "models": config.pop("models")}
    local = evaluate(job(tmp_path, files, config=config, **settings))
    assert any(cost.overflow for cost in local.decision.cells[0].costs)
    assert bool(local.decision.unknown_outcomes) == bool(unknown)
    on_spark = evaluate(job(tmp_path, {}, config=config | SPARK, **settings))
    assert_same_numbers(numbers_of(on_spark), numbers_of(local), 1e-10)
