"""The script that the http connector is measured beside: it only fetches, gzips and saves.

baseline.py PORT COUNT FOLDER
"""

import gzip
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path

THREADS = 20
local = threading.local()


def save(number: int) -> None:
    if not hasattr(local, "connection"):
        local.connection = HTTPConnection("127.0.0.1", int(sys.argv[1]))
    local.connection.request("GET", f"/orders/{number}")
    # The level that datayield uses.
    packed = gzip.compress(local.connection.getresponse().read(), compresslevel=2)
    Path(sys.argv[3], f"{number}.json.gz").write_bytes(packed)


with ThreadPoolExecutor(THREADS) as pool:
    list(pool.map(save, range(int(sys.argv[2]))))
