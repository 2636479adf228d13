"""The panels show the model's real numbers, and share one selection."""

import io
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QImage, QTextCursor

from crossglass.app.panels.alignment import AlignmentPanel
from crossglass.app.panels.attention import AttentionPanel
from crossglass.app.panels.candidates import CandidatesPanel
from crossglass.app.panels.diagram import DiagramPanel
from crossglass.app.panels.figures import figure
from crossglass.app.panels.heads import HeadsPanel
from crossglass.app.panels.heat import heat, reading_layout
from crossglass.app.panels.latency import LatencyPanel
from crossglass.app.panels.meaning import MeaningPanel
from crossglass.app.panels.search import SearchPanel
from crossglass.app.state.inspection import View
from crossglass.inference.meaning import read


def lit(pane):
    return [
        pane.text[slice(*mark.span)]
        for mark in pane.marks
        if mark.fill and mark.fill.alphaF() > 0.2
    ]


def test_the_heatmap_is_the_chosen_head(window):
    window.state.inspection.look(kind="cross", layer=1, head=6, words=False, raw=True)
    panel = window.bench.open(AttentionPanel)
    wanted = window.state.inspection.sentence.attention["cross"][1, 6]
    np.testing.assert_allclose(panel.figure().values, wanted, atol=1e-6)
    assert panel.note.text() == "Raw attention"
    centre = panel.map._frame.cells.center()
    y, x = panel.map.cell_at(centre)
    panel.map._point(QPointF(centre), clicked=False)
    assert panel.note.text().endswith(f"{wanted[y, x]:.3f}")


def test_sinks_are_hidden_and_accounted_for(window):
    sentence = window.state.inspection.sentence
    hidden, raw = (
        heat(sentence, View("cross", 0, 0, words=False, raw=raw)) for raw in (False, True)
    )
    assert "·translate" in raw.columns.labels
    assert "·translate" not in hidden.columns.labels
    np.testing.assert_allclose(hidden.values.sum(1), 1, atol=1e-4)
    on_text = raw.values[:-1, [word is not None for word in raw.columns.words]].sum(1)
    np.testing.assert_allclose(sum(hidden.sinks.values()) + on_text, 1, atol=1e-4)


def test_the_causal_mask_is_not_low_attention(window):
    values = heat(window.state.inspection.sentence, View("decoder", words=False, raw=True)).values
    assert (np.isnan(values) == np.triu(np.ones(values.shape, bool), 1)).all()


@pytest.mark.parametrize(
    ("text", "labels"), [("苹果", ["苹", "果"]), ("a😀", ["a", "😀"]), ("שלום", [*"שלום"])]
)
def test_byte_fragments_merge_into_readable_text(tiny_model, text, labels):
    reading = read(tiny_model("bert"), text)
    assert len(reading.tokens) > len(labels) + 1
    assert reading_layout(reading, View(words=False)).columns.labels == labels


def test_hover_lock_and_arrow_keys(qtbot, window):
    source, target = window.texts.source, window.texts.target
    cursor = source.textCursor()
    cursor.setPosition(source.text.index("red") + 1)
    qtbot.mouseClick(
        source.viewport(), Qt.MouseButton.LeftButton, pos=source.cursorRect(cursor).center()
    )
    assert (lit(source), lit(target)) == (["red"], ["rote"])
    source.pointed.emit(0, False)
    assert lit(target) == ["rote"]
    ribbons = window.bench.open(AlignmentPanel).bands
    qtbot.keyClick(ribbons, Qt.Key.Key_Right)
    assert lit(target) == ["Buch"]
    assert ribbons.heat.rows.labels[ribbons.heat.rows.lit(ribbons.glow).argmax()] == "Buch"
    qtbot.keyClick(window.bench.open(AttentionPanel).map, Qt.Key.Key_Escape)
    assert lit(target) == []


def test_the_head_grid_sorts_and_opens_a_head(window):
    panel = window.bench.open(HeadsPanel)
    panel.order.setCurrentIndex(2)
    panel.redraw()
    panel.table.clicked.emit(panel.heads.index(0, 0))
    view = window.state.inspection.view
    assert view.layer * 8 + view.head == np.argmax(window.state.workspace.model.aligner.scores)
    assert window.bench.groups[0].currentIndex() == 0


def test_another_candidate_continues_the_translation_and_is_undone(window, settle):
    before, panel = window.texts.target.text, window.bench.open(CandidatesPanel)
    rival = panel.candidates.topLevelItem(1)
    name = rival.text(0).strip("·")
    panel.candidates.itemClicked.emit(rival, 0)
    after = settle(window).texts.target.text
    assert after.startswith(name)
    assert "Buch" in after
    assert any("unsure" in mark.why for mark in window.texts.target.marks)
    panel.undo.click()
    assert settle(window).texts.target.text == before != after


def test_the_search_tree_and_its_alternatives(window, settle):
    window.state.workspace.set_text("Good morning!")
    panel = settle(window).bench.open(SearchPanel)
    assert len({node.lane for node in panel.tree.nodes.values()}) > 1
    other = window.state.inspection.sentence.alternatives[0].text
    panel.others.itemClicked.emit(panel.others.item(0))
    assert settle(window).texts.target.text == other


def test_the_scrubber_replays(window):
    window.bench.scrubber.slider.setValue(2)
    assert window.bench.open(AttentionPanel).figure().rows.labels == ["Ich", "habe"]
    assert window.bench.scrubber.text.text().startswith("Step 2 of")
    assert len(window.bench.open(LatencyPanel).curve.getData()[0]) == 2


def test_the_diagram_opens_a_heatmap(window):
    panel = window.bench.open(DiagramPanel)
    assert "60.5M" in panel.note.text()
    panel.blocks["encoder"].click()
    shown = window.bench.groups[0].panel().figure()
    assert shown.rows.labels == shown.columns.labels


def test_attention_is_recomputed_for_a_batched_sentence(window, settle):
    window.state.workspace.set_text(" ".join(f"The dog has {n} bones." for n in range(20)))
    assert "19" in settle(window).bench.open(AttentionPanel).figure().rows.labels
    window.texts.source.moveCursor(QTextCursor.MoveOperation.Start)
    assert "0" in settle(window).bench.open(AttentionPanel).figure().rows.labels
    assert not any(
        segment.sentence.attention for segment in window.state.workspace.translation.segments
    )


def test_experiments(window, settle):
    window.settings.click()
    controls, before = window.experiments, window.texts.target.text
    assert not controls.bridge.isEnabled()
    assert "Only a hybrid" in controls.bridge.toolTip()
    controls.cache.click()
    latency = settle(window).bench.open(LatencyPanel)
    assert len(latency.curve.getData()[0]) == len(latency.plain.getData()[0]) > 5
    assert "the same" in controls.effect.text()
    controls.mean.click()
    assert settle(window).texts.target.text != before
    assert before in controls.effect.text()


def test_every_view_paints_in_both_themes(window, settle):
    for name in "dark", "light":
        window.set_theme(name)
        for kind in (
            HeadsPanel,
            DiagramPanel,
            MeaningPanel,
            CandidatesPanel,
            SearchPanel,
            AttentionPanel,
            AlignmentPanel,
        ):
            assert not window.bench.open(kind).grab().isNull()
            settle(window)
        assert (window.grab().toImage().pixelColor(3, 60).lightness() < 128) == (name == "dark")
    window.settings.click()
    assert window.minimumSizeHint().width() <= 1280
    assert window.minimumSizeHint().height() <= 720


@pytest.mark.parametrize("ribbons", [False, True])
def test_figures(window, ribbons):
    made = window.bench.open(AlignmentPanel).figure()
    made = replace(made, columns=made.columns._replace(labels=["=<b>&", *made.columns.labels[1:]]))
    assert QImage.fromData(figure(made, ".png", ribbons=ribbons)).width() > 1500
    svg = figure(made, ".svg", ribbons=ribbons).decode()
    assert "gelesen" in svg
    assert "=&lt;b&gt;&amp;" in svg
    assert figure(made, ".pdf", ribbons=ribbons).startswith(b"%PDF")
    assert figure(made, ".csv").decode("utf-8-sig").startswith(",'=<b>&,have")
    np.testing.assert_array_equal(np.load(io.BytesIO(figure(made, ".npz")))["values"], made.values)


def test_in_a_narrow_window_latency_becomes_a_tab(window, settle):
    *_, second, third = window.bench.groups
    for width, group in (800, second), (1280, third):
        window.resize(width, 600)
        assert settle(window).bench.open(LatencyPanel) is group.panel()
        assert group.panel().isVisible()
        assert third.isVisible() == (group is third)
