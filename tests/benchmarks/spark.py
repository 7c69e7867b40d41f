"""Three exact AUCs with their tests, beside Spark's one approximate AUC: python -m tests.benchmarks.spark ROWS

Each side starts a cluster of two executor processes on this machine, and is timed as a whole process.
"""

import json
import os
import sys
import tempfile
from pathlib import Path

import pyspark

from tests.benchmarks.processes import RANKCUT
from tests.benchmarks.shapes import best_of_two, job
from tests.benchmarks.synthetic import scores

EVALUATOR = """
from pyspark.ml.evaluation import BinaryClassificationEvaluator
from pyspark.sql import SparkSession

rows = SparkSession.builder.getOrCreate().read.parquet("scores.parquet").selectExpr("cast(y as double) y", "m0")
print(BinaryClassificationEvaluator(rawPredictionCol="m0", labelCol="y").evaluate(rows))
"""

if __name__ == "__main__":
    os.environ |= {
        "SPARK_HOME": str(Path(pyspark.__file__).parent),
        "SPARK_SCALA_VERSION": "2.13",
        "SPARK_LOCAL_IP": "127.0.0.1",
        "PYSPARK_PYTHON": sys.executable,
        "PYSPARK_SUBMIT_ARGS": "--master local-cluster[2,1,1024] --conf spark.driver.host=127.0.0.1 "
        "--conf spark.ui.enabled=false pyspark-shell",
    }
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        Path("job.yaml").write_text(json.dumps(job(scores(int(sys.argv[1])), config={"engine": "spark"})))
        ours = best_of_two([RANKCUT, "run", "job.yaml", "--format", "json"], folder).seconds
        theirs = best_of_two([sys.executable, "-c", EVALUATOR], folder).seconds
    print(f"rankcut {ours:.1f} s, Spark's evaluator {theirs:.1f} s: {theirs / ours:.2f}x")
