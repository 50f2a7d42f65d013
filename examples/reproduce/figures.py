"""The papers' four figures."""

import math
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from sklearn.metrics import ConfusionMatrixDisplay
from studies import Results

from layervote.modeling.loading import load_model
from layervote.training.data import load_labelled
from layervote.training.splits import sample

EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def layer_norms(model: Path, path: Path) -> None:
    norms = load_model(model).fusion.norms()
    figure = Figure((5, 3), layout="constrained")
    axes = figure.subplots()
    axes.bar([str(layer) for layer in range(len(norms))], norms)
    axes.set(xlabel="layer (0 is the embeddings)", ylabel="L1 norm of its vector")
    figure.savefig(path)


def class_distribution(source: str, path: Path) -> None:
    data, labels = load_labelled([source])
    figure = Figure((5, 3), layout="constrained")
    axes = figure.subplots()
    axes.bar_label(axes.bar(labels, np.bincount(data["label"][:], minlength=len(labels))))
    axes.set(ylabel="training texts")
    axes.margins(y=0.1)
    figure.savefig(path)


def embedding_map(source: str, count: int, path: Path) -> None:
    """A UMAP of Sentence-BERT embeddings, coloured by author."""
    from sentence_transformers import SentenceTransformer
    from umap import UMAP

    data, labels = load_labelled([source])
    data = sample(data, count, 0).shuffle(0, keep_in_memory=True)
    embeddings = SentenceTransformer(EMBEDDER).encode(data["text"][:])
    x, y = UMAP(metric="cosine", random_state=0, n_jobs=1).fit_transform(embeddings).T
    figure = Figure((5, 4), layout="constrained")
    axes = figure.subplots()
    # One shuffled scatter, so that neither author is drawn over the other.
    dots = axes.scatter(x, y, c=data["label"][:], s=7, cmap="tab10", vmin=0, vmax=9, alpha=0.7)
    axes.legend(dots.legend_elements()[0], [labels[k] for k in sorted(set(data["label"][:]))])
    axes.set(xticks=[], yticks=[], title=f"{len(data):,} training texts")
    figure.savefig(path)


def confusions(results: Results, path: Path) -> None:
    """For each model, the share of each author's texts that got each label, over all seeds."""
    rows = math.ceil(len(results) / 3)
    figure = Figure((12, 4 * rows), layout="constrained")
    for place, (name, seeds) in enumerate(results.items(), 1):
        axes = figure.add_subplot(rows, 3, place)
        counts = np.sum([seed["confusion"] for seed in seeds], axis=0)
        shares = counts / np.maximum(counts.sum(1, keepdims=True), 1)
        ConfusionMatrixDisplay(shares, display_labels=list(seeds[0]["classes"])).plot(
            ax=axes, cmap="Blues", colorbar=False, values_format=".0%", xticks_rotation=30
        )
        axes.set(title=name, xlabel="predicted", ylabel="true")
    figure.savefig(path)
