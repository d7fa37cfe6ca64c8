"""Outputs replace others whole, privately and never an input, and damage to them is noticed."""

import os
import shutil
from pathlib import Path

import h5py
import pytest
from commands import contents, launch, model_bytes, refused, run, small_dataset


def killed_at_each_rename(command, earlier):
    """Yields after each kill. Every attempt starts from a copy of the folder `earlier`."""
    for call in ["rename", "renameat", "renameat2"]:
        for count in range(1, 20):
            shutil.rmtree("out", ignore_errors=True)
            shutil.copytree(earlier, "out")
            kill = (
                f"strace -o /dev/null -e trace=?{call} -e inject=?{call}:signal=KILL:when={count}"
            )
            status = launch(command, prefix=kill.split()).returncode
            for litter in list(Path().rglob(".halognn-*")):
                shutil.rmtree(litter) if litter.is_dir() else litter.unlink()
            yield
            if status == 0:
                break


@pytest.mark.parametrize(
    ("command", "kept"),
    [
        ("train data.h5 -o out --epochs 2 --checkpoint-every 0 --seed {}", "model.safetensors"),
        ("predict run{} data.h5 -o out/classes.csv --logits out/logits.npy", "classes.csv"),
        ("partition data.h5 -o out --parts {}", "part-0.h5"),
    ],
)
def test_a_kill_never_mixes_two_outputs(command, kept):
    small_dataset()
    for seed in [2, 3]:
        run(f"train data.h5 -o run{seed} --epochs 1 --seed {seed}")
    run(command.format(2))
    os.rename("out", "earlier")
    earlier, seen = contents("earlier"), set()
    for _ in killed_at_each_rename(f"{command.format(3)} --force", "earlier"):
        ages = {earlier.get(name) == content for name, content in contents("out").items()}
        assert kept in contents("out")
        assert len(ages) == 1
        seen |= ages
    assert seen == {True, False}


def test_private_outputs_stay_private():
    small_dataset()
    commands = [
        "import data -o data.h5",
        "partition data.h5 -o parts --parts {}",
        "train data.h5 -o run --epochs 1",
        "predict run data.h5 -o classes.csv",
    ]

    def outputs():
        return [path for path in Path().rglob("*") if path.parts[0] != "data"]

    for parts in [2, 3]:
        for path in outputs():
            path.chmod(0o700 if path.is_dir() else 0o600)
        for command in commands:
            run(f"{command.format(parts)} --force")
    assert {path.stat().st_mode & 0o077 for path in outputs()} == {0}


def test_force_spares_every_input():
    small_dataset()
    run("train data.h5 -o run --epochs 1")
    Path("days").mkdir()
    shutil.copy("data.h5", "days/part-2024.h5")
    before = [contents(folder) for folder in ["data", "run", "days"]]
    for command in [
        "import data -o data/x.npy",
        "import data --for-model run -o run/model.safetensors",
        "train data.h5 --init-weights run -o run",
        "predict run data.h5 -o new.csv --logits run/model.safetensors",
        "bench inference run data.h5 -o data.h5",
    ]:
        refused(f"{command} --force", "the input")
    run("partition data.h5 --parts 1 -o parts")
    os.rename("parts/part-0.h5", "elsewhere.h5")
    os.symlink("../elsewhere.h5", "parts/part-0.h5")
    refused("predict run parts -o elsewhere.h5 --force", "the input")
    refused("partition data.h5 --parts 2 -o days --force", "part-2024.h5", "not a shard")
    assert [contents(folder) for folder in ["data", "run", "days"]] == before
    for _ in range(2):
        run("import data -o data/mine.h5 --force")
    run("train --config run/config.toml -o run --force")


@pytest.mark.parametrize("folder", [b"caf\xe9 100%41", b"a\n'''\npatience = 7 #"])
def test_the_saved_configuration_repeats_a_run_on_any_path(folder):
    small_dataset()
    os.mkdir(folder)
    os.rename(b"data.h5", folder + b"/data.h5")
    run("train data.h5 -o ../run --epochs 2", cwd=folder)
    run("train --config run/config.toml -o again")
    assert model_bytes("again") == model_bytes()


@pytest.mark.parametrize(
    ("path", "array", "command"),
    [
        ("data.h5", "features", "partition data.h5 --parts 2 -o other"),
        ("parts/part-0.h5", "features", "train parts -o other"),
        ("run/checkpoint.h5", "weights", "train data.h5 -o run --resume"),
    ],
)
@pytest.mark.parametrize("damage", ["zeroed", "swapped"])
def test_damage_that_hdf5_misses(path, array, command, damage):
    run("generate --nodes 100 --features 6000 -o data.h5")
    run("partition data.h5 --parts 1 -o parts")
    run("train data.h5 -o run --epochs 1")
    with h5py.File(path) as file:
        first, second = (file[array].id.get_chunk_info(at) for at in [0, 1])
    with open(path, "r+b") as file:
        file.seek(second.byte_offset)
        other = bytes(first.size) if damage == "zeroed" else file.read(first.size)
        file.seek(first.byte_offset)
        file.write(other)
    refused(command, path, f"damaged in its array '{array}'")


@pytest.mark.parametrize(
    ("sound", "damaged"),
    [(rb"[\"0\",\"1\"", rb"[\"0\",\"3\""), (b"relu", b"gelu"), (rb"version\":9", rb"version\":4")],
)
def test_damage_to_a_models_description(sound, damaged):
    small_dataset()
    run("train data.h5 -o run --epochs 1")
    assert sound in model_bytes()
    Path("run/model.safetensors").write_bytes(model_bytes().replace(sound, damaged))
    refused("predict run data.h5 -o classes.csv", "is damaged")
