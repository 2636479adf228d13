from string import Formatter

import phrases
import pytest
from PySide6.QtCore import QCoreApplication, QTranslator

from crossglass.app.state.language import tr


@pytest.fixture
def chinese(launch, qapp):
    yield launch(language="zh", model="hybrid", draft="Good morning.")
    for translator in qapp.findChildren(QTranslator):
        QCoreApplication.removeTranslator(translator)


def test_every_phrase_is_translated_and_compiled(chinese):
    def fields(text):
        return {part[1:] for part in Formatter().parse(text) if part[1]}

    known = phrases.translations()
    assert set(known) == set(phrases.phrases()), "run tests/support/phrases.py"
    for phrase, translation in known.items():
        assert tr(phrase) == translation
        assert fields(translation) == fields(phrase), phrase


def test_the_engines_errors_are_in_chinese_too(chinese):
    assert chinese.toolbar.source.currentText() == "英语"
    assert chinese.banner.text.text().startswith("混合式不能把英语译成德语")
