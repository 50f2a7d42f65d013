"""Fine-tune the bundled detector on your own labelled texts, and upload it to a private repo.

python examples/train_and_push.py texts.csv my-detector --calibration human.csv --push you/detector
"""

import argparse

from layervote.model_card import publish
from layervote.model_card.publishing import require_token
from layervote.training import train

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", help="a table with the columns text and label")
parser.add_argument("output")
parser.add_argument("--backbone", default="bundled")
parser.add_argument("--calibration", help="299 or more human texts that are not in the data")
parser.add_argument("--push", metavar="REPO_ID")
args = parser.parse_args()

if args.push:
    require_token()
folder = train(
    "detector",
    train=args.data,
    output=args.output,
    backbone=args.backbone,
    calibration=args.calibration,
)
if args.push:
    print(publish(args.push, folder).repo_url)
