"""The environment that keeps every request for cloud storage on this machine."""

import base64
import os

SECRET = "dummy-s3cret-key"
AZURE_KEY = base64.b64encode(SECRET.encode()).decode()


def point_at(patch, port):
    """Drop any real cloud settings. Give dummy credentials, and a loopback port for every endpoint.

    With credentials given, nothing looks up instance metadata; those look-ups are turned off or redirected even so.
    """
    for name in [name for name in os.environ if name.startswith(("AWS_", "GOOGLE_", "AZURE_", "GCE_"))]:
        patch.delenv(name)
    host = f"127.0.0.1:{port}"
    endpoints = ["AWS_ENDPOINT_URL", "AWS_METADATA_ENDPOINT", "GOOGLE_BASE_URL"]
    endpoints += ["AZURE_STORAGE_ENDPOINT", "AZURE_MSI_ENDPOINT"]
    settings = {
        **dict.fromkeys(endpoints, f"http://{host}"),
        **dict.fromkeys(["GCE_METADATA_HOST", "GCE_METADATA_IP", "GCE_METADATA_ROOT"], host),
        **dict.fromkeys(["AWS_ALLOW_HTTP", "GOOGLE_ALLOW_HTTP", "AZURE_ALLOW_HTTP"], "true"),
        **dict.fromkeys(["AWS_SECRET_ACCESS_KEY", "GOOGLE_BEARER_TOKEN"], SECRET),
        "AWS_ACCESS_KEY_ID": "dummy-s3cret-id",
        "AWS_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AZURE_STORAGE_ACCOUNT_NAME": "dummy",
        "AZURE_STORAGE_ACCOUNT_KEY": AZURE_KEY,
    }
    for name, value in settings.items():
        patch.setenv(name, value)
