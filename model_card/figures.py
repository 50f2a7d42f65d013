"""The card's figure, as SVG text."""

from collections.abc import Sequence

from layervote.model_card.card import TEMPLATES


def layer_norm_figure(norms: Sequence[float], last_layer: int) -> str:
    """A bar for the L1 norm of each layer's vector. Layer 0 is the embeddings."""
    layers = range(last_layer + 1 - len(norms), last_layer + 1)
    bars = list(zip(layers, norms, strict=True))
    return TEMPLATES.get_template("layer_norms.svg").render(bars=bars, tallest=max(norms) or 1)
