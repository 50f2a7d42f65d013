import os

import pytest


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    os.environ["LAYERVOTE_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def backbone(tmp_path_factory):
    import tiny

    return tiny.save_backbone(tmp_path_factory.mktemp("backbone"))


@pytest.fixture(scope="session")
def word_detector(backbone, tmp_path_factory):
    """The folder of a calibrated model that flags `tiny.MACHINE_WORDS` and nothing else."""
    import tiny

    return tiny.save_word_detector(backbone, tmp_path_factory.mktemp("word_detector"))
