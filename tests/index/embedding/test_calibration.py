import json
import threading
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import astuple

from helix.agent.hooks.dispatch import answer_alone
from helix.doctor.models import check_embedding_model
from helix.errors import HelixError
from helix.index.embedding import calibration
from helix.index.embedding.embedded import Embedded
from helix.index.embedding.loader import ModelLoader
from helix.index.embedding.model import Embedder
from helix.index.embedding.record import read_record
from helix.store.config import Embedding
from helix.store.home import cache_folder
from helix.store.layout import CONFIG
from tests.support.agent import Agent, run_job, shown
from tests.support.embedding_models import E5_PROMPTS, model_folder, squeezed_graph
from tests.support.processes import wait_for

NOTES = {
    "The thumbnail service crops avatars to a square before it resizes them": (
        "avatars look stretched after the thumbnail service resizes them"
    ),
    "Gift cards expire after two years, and the nightly job writes off their balance": (
        "when does the balance of a gift card expire"
    ),
    "The barcode scanner sends a tab after each code, which moves the focus in the form": (
        "the form loses focus when I use the barcode scanner"
    ),
    "Warehouse labels are printed as ZPL, since the printers cannot read PDF": (
        "can the warehouse printers print a PDF label"
    ),
}
# Each shares a word with a note, so that only the meaning can turn it down.
UNRELATED = [
    "draw a square around the selected shape in the diagram editor",
    "rename the nightly build workflow and update its badge",
    "replace every tab with four spaces in the makefile parser",
    "summarise this PDF about medieval agriculture",
    "rebalance the tree after two insertions and check its balance",
    "which years are leap years in the Julian calendar",
]


def forget_in_this_process(monkeypatch):
    monkeypatch.setattr(
        calibration, "_known", {calibration.REFERENCE_IDENTITY: calibration.REFERENCE}
    )


@pytest.fixture
def squeezed(reader, tmp_path, monkeypatch):
    """The settings of a model like e5, which the home has chosen and nothing has calibrated."""
    folder = model_folder(tmp_path / "e5", E5_PROMPTS | {"onnx/model.onnx": squeezed_graph()})
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    forget_in_this_process(monkeypatch)
    Path(reader.home.file(CONFIG)).write_text(
        f"[llm]\nbackend = 'none'\n[embedding]\nmodel = '{folder}'\nprovider = 'cpu'"
    )
    return reader.config.embedding


def test_the_scale_is_what_the_default_model_gives_the_sample():
    found = calibration.measure(Embedder(read_record(Embedding().model)))
    for ours, theirs in zip(astuple(found), astuple(calibration.REFERENCE), strict=True):
        assert astuple(ours) == pytest.approx(astuple(theirs), abs=0.005)


def test_a_model_whose_cosines_are_all_high_behaves_as_the_default_does(squeezed, reader, call):
    reworded = "Since the printers cannot read PDF, warehouse labels are printed in ZPL"
    stored = call("batch", entries=[{"text": text} for text in NOTES]).entries
    model = reader.embedder.loader.require()
    notes = np.vstack([model.embed_passages(text) for text in NOTES])
    assert min((notes @ model.embed_query(prompt)).min() for prompt in UNRELATED) > 0.7

    for job in ("reindex", "embed"):  # first with the reader's own vectors, then the workers'
        run_job(reader, job)
        for found, prompt in zip(stored, NOTES.values(), strict=True):
            said = Agent(reader, f"{job}-{found.row}")("prompt", prompt=prompt)
            assert shown(said) == [found.entry.id]
        for number, prompt in enumerate(UNRELATED):
            assert not Agent(reader, f"{job}-other-{number}")("prompt", prompt=prompt)
        assert not call("search", query="the capital of Australia").entries

    [twin] = call("store", text=reworded, force=True).stored
    run_job(reader, "embed")
    run_job(reader, "relate")
    view = reader.refresh().view()
    related = {
        each.entry.id: [other for _, other in view.related(each.entry.id)] for each in stored
    }
    assert [others for others in related.values() if others] == [[twin]]

    read, measured = (each.message for each in list(check_embedding_model(reader))[1:])
    assert "mean pooling, 256 tokens at a time, 'query: ' before queries" in read
    assert "calibrated: unrelated texts have a cosine of 0.8" in measured


def test_a_calibration_is_kept_and_a_hook_never_makes_one(squeezed, reader, call, monkeypatch):
    call("batch", entries=[{"text": text} for text in NOTES])
    run_job(reader, "embed")
    [kept] = Path(cache_folder()).glob("models/calibrated/*")
    forget_in_this_process(monkeypatch)
    assert ModelLoader(lambda: squeezed, calibrate=False).get()

    kept.write_text("damaged")
    forget_in_this_process(monkeypatch)
    event = {"session_id": "one", "cwd": reader.project.root, "prompt": UNRELATED[0]}
    assert not answer_alone(["prompt"], "", json.dumps(event).encode())
    assert kept.read_text() == "damaged"
    assert not Embedded(reader.refresh().view()).refresh().has_vector.any()

    call("store", text="Fonts are subset at build time", terse=True)
    run_job(reader, "embed")
    assert "unrelated" in kept.read_text()
    assert Embedded(reader.refresh().view()).refresh().has_vector.all()


def test_a_server_does_not_wait_for_a_calibration(squeezed, monkeypatch):
    may_measure, measure = threading.Event(), calibration.measure
    monkeypatch.setattr(calibration, "measure", lambda model: may_measure.wait() and measure(model))
    monkeypatch.setattr("helix.index.embedding.loader.LOCAL_WAIT_SECONDS", None)  # for ever
    loader = ModelLoader(lambda: squeezed, background=True)
    assert loader.get() is None and "still being calibrated" in loader.problem
    may_measure.set()
    assert wait_for(loader.get)


def test_a_model_that_tells_nothing_apart_is_refused(tmp_path, monkeypatch):
    folder = model_folder(tmp_path / "flat", {"onnx/model.onnx": squeezed_graph(shift=1e6)})
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    with pytest.raises(HelixError, match="does not tell a paraphrase from an unrelated text"):
        ModelLoader(lambda: Embedding(model=folder)).require()
