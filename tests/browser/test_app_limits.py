"""Past a limit, an address or an upload is refused by a server whose memory is capped."""

import gzip
import sys

import psutil
import pytest
from browser.driver import Server
from capped import LEAN_ENVIRONMENT, MEMORY_CAP

pytestmark = [
    pytest.mark.browser,
    pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap on memory"),
]
ADDRESSES = [
    (
        {"network": "heavy-tailed", "size": 10**9, "chains": 10**9, "cap": 10**9, "layers": 10**30},
        ["100, 1000, 10000, 100000", "1 to 8", "1 to 1,000,000,", "1 to 1,000,000,000"],
    ),
    ({"page": "oracle", "rows": "60 60 60 60", "columns": "60 60 60 60"}, ["200,000 tables"]),
    ({"page": "oracle", "rows": "1 " * 1000}, ["up to 100"]),
    ({"page": "search", "walks": 10**6, "budget": 10**30}, ["2 to 16", "1,000,000,000,000,000"]),
    ({"page": "null-test", "draws": 10**9, "effort": 99}, ["25,000", "1 to 10,"]),
]
UPLOADS = {
    "larger than the limit of 256 MB": gzip.compress(b"a,b\n" * 2**18) * 4096,
    "limit of 1,000,000.": b"*Vertices 99999999999\n*Arcs\n1 2 1\n",
    "limit of 50,000,000.": b"a,b,1\n" * 1000 + b"1," * 90_000 + b"1\n",
    "limit of 1,000,000,000,000.": b"source,target,weight\na,b,1e30\nc,b,1\n",
}


@pytest.mark.slow
def test_each_refusal_names_the_limit_and_the_server_goes_on(open_tab, tmp_path):
    with Server(env=LEAN_ENVIRONMENT) as server:
        server.process.rlimit(psutil.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))
        for query, limits in ADDRESSES:
            tab = open_tab(server.url, **query)
            for limit in limits:
                tab.wait_for_text(limit, "[role=alert]")
            tab.close()

        tab = open_tab(server.url, page="null-test", network="air-routes", draws=25_000, chains=8)
        tab.wait_for_text("edges × draws is past the limit of 1,000,000,000", "[role=alert]")
        for number, (limit, content) in enumerate(UPLOADS.items()):
            (path := tmp_path / f"upload{number}").write_bytes(content)
            tab.upload(path)
            tab.wait_for_text(limit, "[role=alert]")
        tab.press("Done")
        tab.choose("Network", "Pollination web (synthetic)")
        tab.wait_for_text("total 663", ".caption")
        tab.close()
        assert "Traceback" not in server.log
