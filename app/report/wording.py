"""What verdicts and error rates mean, in words for a reader who knows no statistics."""

from dataclasses import dataclass

from layervote.modeling.detection import ERROR, HUMAN, MACHINE, MIXED, TOO_SHORT


@dataclass(frozen=True)
class Verdict:
    """`style` is a CSS class, which gives the verdict a shape as well as a colour."""

    style: str
    title: str
    meaning: str


VERDICTS = {
    MACHINE: Verdict(
        "machine", "Flagged", "The text as a whole reads like the output of a language model."
    ),
    MIXED: Verdict(
        "mixed",
        "Flagged in part",
        "The highlighted passages read like the output of a language model. "
        "Where they begin and end is an estimate.",
    ),
    HUMAN: Verdict(
        "human",
        "No evidence found",
        "The detector found too little sign of machine writing to flag this text. "
        "It does miss some machine text, so this does not prove that a person wrote it.",
    ),
    TOO_SHORT: Verdict("unjudged", "Too short", "There is too little prose here to judge."),
    ERROR: Verdict("error", "Not read", "This input could not be read, so it was not judged."),
}


def describe(verdict: str) -> Verdict:
    """Any verdict but the five fixed ones is an attribution model's name for a generator."""
    return VERDICTS.get(verdict) or Verdict(
        "machine",
        f"Flagged: {verdict}",
        f"Of the authors that this detector knows, the text reads most like {verdict}.",
    )


def false_flag_note(count: int, fpr: float | None) -> str:
    """How many of `count` judged texts may be flagged although people wrote them."""
    if fpr is None:
        return (
            "This model is not calibrated, so nobody has measured how often it wrongly flags "
            "human writing. It may do so often."
        )
    rate = f"The detector is set to wrongly flag about 1 in {1 / fpr:,.0f} human-written texts."
    if count <= 1:
        return rate
    batch = f"{rate} Even if people wrote all {count:,} texts judged here, expect"
    if count * fpr < 1:
        batches = 1 / (1 - (1 - fpr) ** count)
        return f"{batch} a false flag in about 1 in {batches:,.0f} batches of this size."
    expected = round(count * fpr)
    return f"{batch} about {expected:,} false flag{'s' if expected > 1 else ''}."
