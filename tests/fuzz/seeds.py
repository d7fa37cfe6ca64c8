"""Writes valid inputs for each target of parsers.cpp, into a folder of the target's name."""

import io
import json
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import numpy as np

TESTS = Path(__file__).resolve().parents[1]
sys.path.append(str(TESTS / "cli"))
import layouts  # noqa: E402


def arrays(*values):
    buffers = [io.BytesIO() for _ in values]
    for buffer, value in zip(buffers, values, strict=True):
        np.save(buffer, value)
    return [buffer.getvalue() for buffer in buffers]


def files(folder, *patterns):
    return [next(Path(folder).rglob(pattern)).read_bytes() for pattern in patterns]


def typed_table(**columns):
    """Each column has its values' type, whether it holds lists, and the bytes of its two rows."""
    described, buffers = [], []
    for name, (values, is_list, *rows) in columns.items():
        described.append(
            {"name": name, "values": values, "list": is_list, "category": name == "c", "given": ""}
        )
        has_ends = is_list or values == "string"
        buffers += [b"\0\0", np.cumsum([*map(len, rows)]).tobytes() * has_ends, b"".join(rows)]
    header = json.dumps({"columns": described, "index": 0}).encode()
    batch = json.dumps({"rows": 2, "values": [own["values"] for own in described]}).encode()
    parts = [header, batch, *buffers, b'{"rows":0}']
    return b"\x89halognn table\n" + b"".join(len(p).to_bytes(8, "little") + p for p in parts)


def seeds():
    edges, features, labels = layouts.EDGES, layouts.FEATURES, layouts.LABELS
    mask, names = np.arange(6) < 3, np.array(list("abcdé7"))
    lists = [[0, 1, 3], [1, 0, 1], [2, 2]]
    nodes = 'Title\nid,a,v,label,l2,split\nx,1.5,"[1, 2]",1,0,train\n"y",2,"3,4",0,1,test\n'
    one, two = np.int64(1).tobytes(), np.int64(2).tobytes()
    half, whole = np.float32(0.5).tobytes(), np.float32(1).tobytes()
    return {
        "arrays": [
            arrays(edges.T, features, labels, mask, [5], labels[:5], names, features[:5]),
            arrays(
                edges,
                features.T.astype(">f2").T,
                np.eye(6) + np.eye(6, k=1),
                [mask, ~mask],
                [5],
                names[:5],
            ),
        ],
        "csr": [arrays(*lists, *lists)],
        "scipy": [
            arrays(form, [2, 2], [1.0, 2, 3], [0, 1, 1], [1, 0, 1], *lists[:2])
            for form in [b"coo", b"csc"]
        ],
        "archive": [files(".", layouts.gnn_benchmark("graph.npz"))],
        "edge_list": [["# c\r\nTarget,Source\n0,1\n7.0 1.000000000000000000e+00 # c\n"]],
        "matrix_market": [
            files(".", layouts.matrix_market("graph.mtx")),
            ["%%MatrixMarket matrix coordinate integer skew-symmetric\n2 2 1\n2 1 3\n"],
        ],
        "metis": [["% c\n3 1\n3\n\n1\n"], ["2 1 111 2\n1 8 8 2 5\n1 8 8 1 5\n"]],
        "n_triples": [
            [
                '# c\n<a> <p> _:b .\n_:b <q> "x \\" y"@en.\n<c> <p> "1"^^<int> . # c\n',
                "node\tlabel\na\tyes\n",
                "node,id,label_x\n<c>,1,no\n",
            ]
        ],
        "linqs": [files(layouts.linqs("linqs"), "*.content", "*.cites")],
        "pubmed": [files(layouts.pubmed("pubmed"), "*.paper.tab", "*.cites.tab")],
        "ogb": [
            ["3", "2", "0,1\n1,2", "1,2\n3,4", "0,1\n1,1\nnan,0", "0\n1"],
            ["2", "1", "0,1", "1", "0\n\n", "0", "1\n2"],
        ],
        "graphsaint": [files(layouts.graphsaint("saint"), "role*", "class*", "feats*", "adj*")],
        "reddit": [files(layouts.reddit("reddit"), "*data.npz", "*graph.npz")],
        "tables": [
            ["source,target,weight,type\nx,y,0.5,Undirected\n", nodes, "y,x,1,b\n"],
            ["src;dst\r\n1;2\r\n", 'ID;x;label;train_mask\r\n1;0,5;"a;b";True\r\n2;1,25;;0\r\n'],
            ["# c\n1 2\n2 -1\n"],
            ["% bip\n3 2\n1 1\n1 2\n"],
            [
                "src,dst,w\na,b,5%\nb,c,\nTotal,,5%\n",
                'id,plan,day,cost,user_id,time,label\na,pro,2024-01-31T10:00Z,"$1,339.49",7,1:30:00,x\n'
                "b,Pro,31/01/2024,\\N,8,06:00,N/A\nc,free,,(3),9,,y\n(3 rows)\n",
            ],
            ["source\ttarget\né\tb\n".encode("utf-16")],
            [
                typed_table(
                    src=("int64", False, one, two),
                    dst=("float32", False, whole, whole),
                    w=("instant", False, one, two),
                ),
                typed_table(
                    id=("string", False, b"1", b"2"),
                    c=("uint64", False, one, one),
                    v=("float32", True, half + whole, whole + half),
                    label=("string", True, b"a\0b\0", b""),
                    train_mask=("truth", False, b"\1", b"\0"),
                ),
            ],
        ],
        "formula": [
            ["g = sigmoid(linear(x, 'g'))\ng * linear(max(x), 'a') + (1 - g) * -gcn(gcn(h0)) # c"],
            ['linear(concat(h0, mean(h1), sum(x)), "a", width=4, bias=false) * 1e-1'],
            ["a = batch_norm(elu(x), 'n'); layer_norm(layer_norm(dropout(relu(a)), 'm'), 'm')"],
        ],
        "safetensors": [files(TESTS / "formats/v1", "model.safetensors")],
    }


with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
    inputs_of_target = seeds()
for target, inputs in inputs_of_target.items():
    Path(target).mkdir(exist_ok=True)
    for number, parts in enumerate(inputs):
        content = (part.encode() if isinstance(part, str) else part for part in parts)
        Path(target, f"seed-{number}").write_bytes(b"\n=====\n".join(content))
