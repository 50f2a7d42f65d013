"""From text to verdict: configs, models, tokenizers, windows, voting, `Detector` and engines."""
