"""'fetch' against a loopback server that holds small archives in the real layouts."""

import os
import shutil
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import layouts
import pytest
from commands import refused, report, run
from layouts import packed


class Mirror(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.requests.append(self.headers["Range"])
        path = Path("served", self.path.lstrip("/"))
        if not path.exists():
            return self.send_error(404)
        content = path.read_bytes()
        version = f'"{len(content)}"'
        resumes = server.resumes and self.headers["Range"] and self.headers["If-Range"] == version
        start = int(self.headers["Range"][6:-1]) if resumes else 0
        if start == len(content):
            self.send_response(416)
            self.send_header("Content-Range", f"bytes */{start}")
            return self.end_headers()
        end = min(start + server.piece, len(content)) if resumes else len(content)
        self.send_response(206 if resumes else 200)
        self.send_header("ETag", version)
        self.send_header("Content-Length", server.claimed or end - start)
        if resumes:
            self.send_header("Content-Range", f"bytes {start}-{end - 1}/{len(content)}")
        self.end_headers()
        self.wfile.write(content[start : server.cuts.pop(0) if server.cuts else end])

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def server(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Mirror) as server:
        server.requests, server.cuts, server.resumes = [], [], True
        server.piece, server.claimed = 10**9, None
        monkeypatch.setenv("HALOGNN_MIRROR", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("HALOGNN_CACHE", "cache")
        monkeypatch.setenv("no_proxy", "*")
        Path("served").mkdir()
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def proteins():
    changes = {"node_feat": None, "edge_feat": [[1, 2]] * 5, "node_label": [[1, 1], [0, 0]] * 3}
    return packed(layouts.ogb_csv("proteins", "species", **changes))


def reddit():
    return shutil.make_archive("reddit", "zip", layouts.reddit("reddit"))


def pubmed():
    return shutil.move(packed(layouts.pubmed("Pubmed-Diabetes"), "gztar"), "Pubmed-Diabetes.tgz")


ARCHIVES = {
    "cora": lambda: layouts.gnn_benchmark("cora.npz"),
    "citeseer": lambda: layouts.gnn_benchmark("citeseer.npz"),
    "pubmed": pubmed,
    "reddit": reddit,
    "ogbn-arxiv": lambda: packed(layouts.ogb_csv("arxiv")),
    "ogbn-products": lambda: packed(layouts.ogb_csv("products", "sales_ranking")),
    "ogbn-proteins": proteins,
    "ogbn-papers100M": lambda: packed(layouts.ogb_binary("papers100M-bin")),
    "proteins": lambda: layouts.matrix_market(
        "subgraph3_iso_vs_iso_30_70length_ALL.m100.propermm.mtx"
    ),
}


def serve(name):
    return Path(shutil.move(ARCHIVES[name](), "served"))


@pytest.mark.parametrize("name", ARCHIVES)
def test_each_name_is_checked_cached_and_trainable(name, server):
    serve(name)
    refused(f"fetch {name} -o data.h5", "6 nodes and 5 edges", "--any-size")
    assert not Path("data.h5").exists()
    run(f"fetch {name} -o data.h5 --any-size")
    assert server.requests == [None]
    run("train data.h5 -o run --epochs 1")


def test_the_real_cora_file_has_the_known_counts(shared):
    shutil.copy(shared / "data/formats/cora.npz", "served")
    assert "(100%)" in run("fetch cora --undirected -o cora.h5").stderr
    info = report("info cora.h5")
    assert info["edges"] == 10556
    # Each class is rounded up or down.
    sizes = [sum(counts) for counts in zip(*info["class_counts"].values(), strict=True)]
    assert info["class_counts"]["train"] == pytest.approx([0.6 * size for size in sizes], abs=1)
    assert sum(sizes) == 2708


def test_a_broken_connection_resumes_now_or_in_the_next_run(server):
    served = serve("ogbn-arxiv")
    server.cuts = [100, 300, 300]
    refused("fetch ogbn-arxiv -o data.h5 --any-size", "again to resume", code=1)
    run("fetch ogbn-arxiv -o data.h5 --any-size")
    assert server.requests == [None, "bytes=100-", "bytes=300-", "bytes=300-"]
    assert os.listdir("cache/ogbn-arxiv") == ["arxiv.zip"]
    assert Path("cache/ogbn-arxiv/arxiv.zip").read_bytes() == served.read_bytes()


@pytest.mark.parametrize("file_changes", [False, True])
def test_it_starts_again_where_resuming_would_be_wrong(server, file_changes):
    served = serve("proteins")
    server.cuts = [70, 70]
    refused("fetch proteins -o data.h5 --any-size", code=1)
    server.resumes = file_changes
    if file_changes:
        served.write_text(served.read_text().replace("a comment", "a longer comment"))
    assert "starting again" in run("fetch proteins -o data.h5 --any-size").stderr
    assert Path("cache/proteins", served.name).read_bytes() == served.read_bytes()


def test_a_whole_download_that_was_never_renamed_is_kept(server):
    served = serve("cora")
    Path("cache/cora").mkdir(parents=True)
    shutil.copy(served, "cache/cora/cora.npz.part")
    Path("cache/cora/cora.npz.part.version").write_text(f'"{served.stat().st_size}"')
    run("fetch cora -o data.h5 --any-size")
    assert len(server.requests) == 1


def test_failures_name_the_way_out():
    refused("fetch cora -o data.h5", "404", "--mirror", code=1)
    Path("served/cora.npz").write_text("<html>Sign in</html>")
    refused("fetch cora -o data.h5", "delete cache/cora/cora.npz")
    refused("fetch citeseer -o cache/citeseer/citeseer.npz --force", "is the input")
    refused("fetch corra -o data.h5", "citeseer")


def test_a_server_may_send_the_rest_in_pieces(server):
    served = serve("ogbn-arxiv")
    server.cuts, server.piece = [100], 500
    run("fetch ogbn-arxiv -o data.h5 --any-size")
    assert server.requests[:3] == [None, "bytes=100-", "bytes=600-"]
    assert Path("cache/ogbn-arxiv/arxiv.zip").read_bytes() == served.read_bytes()


def test_a_download_has_a_size_limit(server):
    serve("cora")
    server.claimed = 10**16
    refused("fetch cora -o data.h5", "this dataset's file has under", "--any-size")
    refused("fetch cora -o data.h5 --any-size", "has room for", "--cache")
    assert sum(path.stat().st_size for path in Path("cache/cora").iterdir()) < 100


def test_the_sites_certificates_count(server, monkeypatch):
    serve("cora")
    make = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=mirror -keyout key -out site.pem"
    subprocess.run([*make.split(), "-addext", "subjectAltName=IP:127.0.0.1"], check=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("site.pem", "key")
    server.socket = context.wrap_socket(server.socket, server_side=True)
    variables = ["SSL_CERT_FILE", "CURL_CA_BUNDLE"]
    for name in variables:
        monkeypatch.delenv(name, raising=False)
    fetch = (
        f"fetch cora --any-size --force -o data.h5 --mirror https://127.0.0.1:{server.server_port}"
    )
    refused(fetch, "certificate", "SSL_CERT_FILE", code=1)
    for name in variables:
        run(f"{fetch} --cache {name}", env=os.environ | {name: "site.pem"})


def test_no_message_has_the_password(server):
    mirror = f"http://ann:secret@127.0.0.1:{server.server_port}"
    for command, code in [
        (f"fetch cora --mirror {mirror}", 1),
        (f"fetch cora --miror {mirror.removeprefix('http://')}", 2),
        (f"import {mirror}/x?token=secret", 2),
    ]:
        assert "secret" not in refused(f"{command} -o data.h5", code=code).stderr
