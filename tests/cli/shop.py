"""A small shop as tables of four types, whose ids all count from 0.

Users have dense features and the labels, items sparse ones, and brands and tags none.
"""

from pathlib import Path

import numpy as np
from commands import run, save_table

COUNTS = {"user": 30, "item": 18, "brand": 4, "tag": 2}
FIRST_ROWS = dict(zip(COUNTS, np.cumsum([0, *COUNTS.values()]).tolist(), strict=False))
_random = np.random.default_rng(3)
USER_FEATURES = _random.normal(size=(30, 3)).round(3)
ITEM_KINDS = np.arange(18) % 9
ITEM_BRANDS = np.arange(18) % 4
CLASSES = (USER_FEATURES[:, 0] > 0).astype(int) + (USER_FEATURES[:, 1] > 0.5)
SPLITS = ["train", "train", "train", "valid", "test"] * 6
BOUGHT = sorted({(int(user), int(item)) for user, item in _random.integers(0, [30, 18], (120, 2))})
FOLLOWS = [(user, (7 * user + 3) % 30) for user in range(30)]
TAGGED = [(item, item % 2) for item in range(0, 18, 3)]

TABLES = """
[[nodes]]
type = "user"
files = ["users.csv"]
{user}

[[nodes]]
type = "item"
files = ["items.csv"]
keys = [{{column = "maker", target = "brand", type = "made by"}}]
{item}

[[nodes]]
type = "brand"

[[nodes]]
type = "tag"

[[edges]]
type = "bought"
source = "user"
target = "item"
files = ["bought.csv"]
{bought}

[[edges]]
type = "follows"
source = "user"
target = "user"
files = ["follows.csv"]

[[edges]]
type = "tagged"
source = "item"
target = "tag"
files = ["tagged.csv"]
"""
DRAWN = "split = [0.6, 0.2, 0.2]"
TASKS = {
    "classes": {},
    "regression": {"top": 'task = "regression"', "user": 'label-column = "spend"'},
    "links": {"top": f'task = "links"\nlink-type = "bought"\n{DRAWN}'},
    "friends": {"top": f'task = "links"\nlink-type = "follows"\n{DRAWN}'},
    "ratings": {"top": DRAWN, "bought": 'edge-label-column = "stars"\ntime-column = "day"'},
}


def save_tables(features=USER_FEATURES, bought=BOUGHT):
    users = [
        [user, *row, "abc"[CLASSES[user]], SPLITS[user], 40.5 + 3 * user % 17]
        for user, row in enumerate(features.tolist())
    ]
    save_table("users.csv", [["user_id", "x", "y", "z", "label", "split", "spend"], *users])
    items = [[item, f"kind {ITEM_KINDS[item]}", ITEM_BRANDS[item]] for item in range(18)]
    save_table("items.csv", [["id", "shelf", "maker"], *items])
    rows = [[*pair, 1.25 + sum(pair) % 4, 7 * at % 50] for at, pair in enumerate(bought)]
    save_table("bought.csv", [["user", "item_id", "stars", "day"], *rows])
    save_table("follows.csv", [["source", "target"], *FOLLOWS])
    save_table("tagged.csv", [["item", "tag"], *TAGGED])


def save_config(top="", user="", item="", bought=""):
    tables = TABLES.format(
        user=f'feature-columns = ["x", "y", "z"]\n{user}', item=item, bought=bought
    )
    Path("shop.toml").write_text(f"add-inverses = true\n{top}\n{tables}")


def import_shop(task="classes"):
    save_tables()
    save_config(**TASKS[task])
    return run("import --config shop.toml -o data.h5 --force")
