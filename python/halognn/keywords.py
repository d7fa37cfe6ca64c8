"""The types of the keywords, for editors and type checkers.

scripts/write_keywords.py writes this file. When the package runs, it asks the program itself.
"""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any, Literal, TypedDict

Text = str | int | float | PathLike[str]

# fmt: off


class _TrainingKeywords(TypedDict, total=False):
    config: Text | None
    model: Literal["appnp", "edge", "formula", "gat", "gatv2", "gcn", "gin", "lightgcn", "linear", "rgcn", "sage", "sage-gcn"] | None
    hidden: int | None
    dropout: float | None
    layers: int | None
    output: Text | None
    lr: float | None
    epochs: int | None
    resume: bool | None
    device: Literal["cpu", "cuda", "remote"] | None
    formula: Text | None
    norm: Literal["none", "batch", "layer"] | None
    activation: Literal["relu", "elu", "gelu", "sigmoid", "tanh", "none"] | None
    residual: bool | None
    skip: Literal["none", "identity", "linear"] | None
    stem: bool | None
    head: bool | None
    aggregator: Literal["sum", "mean", "max", "min"] | None
    message: Literal["add", "sub", "mul", "div", "copy-source", "copy-edge"] | None
    heads: int | None
    attention_dropout: float | None
    bases: int | None
    hops: int | None
    alpha: float | None
    force: bool | None
    init_weights: Text | None
    other_edges: bool | None
    layer_norm_mode: Literal["node"] | None
    degree_input: bool | None
    label_input: float | None
    input_dropout: float | None
    normalize: Literal["none", "row", "standard", "auto", "quantile"] | None
    inductive: bool | None
    metric: str | None
    loss: Literal["mse", "mae", "bce", "bpr"] | None
    class_weights: Sequence[float] | Mapping[Any, float] | str | None
    weight_decay: float | None
    clip: float | None
    seed: int | None
    seeds: int | None
    eval_every: int | None
    patience: int | None
    decoder: Literal["dot", "mlp"] | None
    negatives: int | None
    hide_links: float | None
    checkpoint_every: int | None
    time_limit: float | str | None
    exchange: Literal["exact", "delayed", "none", "distgnn"] | None
    delay: int | None
    delay_output: bool | None
    wire: Literal["fp32", "bf16", "int8"] | None
    stall_timeout: float | str | None
    kernel: Literal["auto", "simd", "xsmm", "reference"] | None
    precision: Literal["fp32", "mixed"] | None
    gpu_math: Literal["reproducible", "fast"] | None
    gpu_kernel: Literal["auto", "cusparse"] | None
    gpu_exchange: Literal["auto", "nccl", "host"] | None
    threads: int | None


class TrainKeywords(_TrainingKeywords, total=False):
    trace: Text | None


class TuneKeywords(_TrainingKeywords, total=False):
    grid: Mapping[str, Any] | None
    trials: int | None


class ImportKeywords(TypedDict, total=False):
    config: Text | None
    output: Text | None
    undirected: bool | None
    split: Sequence[float] | str | None
    for_model: Text | None
    task: Literal["classes", "regression", "links"] | None
    label_column: Text | Sequence[Text] | None
    encoding: Text | None
    no_header: bool | None
    ignore_files: Text | Sequence[Text] | None
    label_separator: Text | None
    edge_label_column: Text | None
    link_type: Text | None
    unlabelled: Text | Sequence[Text] | None
    labels_as_given: bool | None
    split_column: Text | None
    time_column: Text | None
    split_index: int | None
    feature_columns: Text | Sequence[Text] | None
    ignore_columns: Text | Sequence[Text] | None
    edge_feature_columns: Text | Sequence[Text] | None
    categorical: Text | Sequence[Text] | None
    category_separator: Text | None
    date_columns: Text | Sequence[Text] | None
    decimal_mark: Literal["auto", "point", "comma"] | None
    date_order: Literal["auto", "dmy", "mdy"] | None
    features: Any | None
    random_features: int | None
    id_column: Text | None
    source_column: Text | None
    target_column: Text | None
    weight_column: Text | None
    type_column: Text | None
    add_inverses: bool | None
    drop_dangling: bool | None
    drop_weights: bool | None
    stall_timeout: float | str | None
    force: bool | None
    memory: str | None
    seed: int | None


class FetchKeywords(TypedDict, total=False):
    output: Text | None
    undirected: bool | None
    stall_timeout: float | str | None
    force: bool | None
    split: Sequence[float] | str | None
    memory: str | None
    seed: int | None
    cache: Text | None
    mirror: Text | None
    any_size: bool | None


class GenerateKeywords(TypedDict, total=False):
    output: Text | None
    like: Literal["am", "arxiv", "papers", "products", "proteins", "reddit"] | None
    scale: float | None
    stall_timeout: float | str | None
    force: bool | None
    nodes: int | None
    edges: int | None
    features: int | None
    classes: int | None
    edge_types: int | None
    memory: str | None
    seed: int | None


class PartitionKeywords(TypedDict, total=False):
    output: Text | None
    stall_timeout: float | str | None
    force: bool | None
    capacities: Sequence[float] | str | None
    method: Literal["cover", "libra"] | None
    assignment: Text | None
    coarsen: Literal["auto", "always", "never"] | None
    threads: int | None
    memory: str | None
    seed: int | None


class EvaluateKeywords(TypedDict, total=False):
    device: Literal["cpu", "cuda", "remote"] | None
    kernel: Literal["auto", "simd", "xsmm", "reference"] | None
    precision: Literal["fp32", "mixed"] | None
    gpu_math: Literal["reproducible", "fast"] | None
    gpu_kernel: Literal["auto", "cusparse"] | None
    gpu_exchange: Literal["auto", "nccl", "host"] | None
    threads: int | None
    stall_timeout: float | str | None
    other_edges: bool | None


class PredictKeywords(EvaluateKeywords, total=False):
    threshold: float | None
    top: int | None
    probabilities: Literal["positive", "all"] | None
    source_column: Text | None
    target_column: Text | None
    no_header: bool | None
    encoding: Text | None
