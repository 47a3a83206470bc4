"""Pages on three planted subjects."""

import random

from tests.mining.commands import page

SUBJECTS = {
    "cooking": "flour butter oven recipe bake dough sugar pastry knead yeast",
    "sailing": "mast keel harbour tide anchor rudder sail breeze hull mooring",
    "physics": "quantum photon electron momentum entropy particle boson quark spin orbital",
}
_COMMON = "today people really thing welcome great article share reading story"


def planted(each=12):
    """Each page's subject by path, and the outcomes. The paths give nothing away."""
    dice = random.Random(0)
    truth = {f"/{number}": subject for number, subject in enumerate([*SUBJECTS] * each)}
    texts = {path: dice.choices(f"{SUBJECTS[it]} {_COMMON}".split(), k=60) for path, it in truth.items()}
    return truth, [page(path, " ".join(words), "Post") for path, words in texts.items()]
