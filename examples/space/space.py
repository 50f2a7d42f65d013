"""The web page and API as a Hugging Face Space. Its page tells visitors that text is uploaded."""

import os

from layervote import Detector
from layervote.web import serve

if __name__ == "__main__":
    serve(Detector.from_pretrained(os.environ.get("LAYERVOTE_MODEL")), host="0.0.0.0", port=7860)
