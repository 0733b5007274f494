from pathlib import Path

from core.lessons.library import built_in_lessons


def test_a_lesson_file_is_printed_and_never_overwritten(lab):
    Path("mine.toml").write_bytes(built_in_lessons()["one-step"].path.read_bytes())
    for option, has_answers in (("", False), ("--key", True)):
        assert lab(f"worksheet mine.toml --output page.html {option}")[0] == 0
        assert ("Descent stops by itself." in Path("page.html").read_text(encoding="utf-8")) == has_answers
    lab("worksheet mine.toml --output mine.toml").assert_refused("overwrite")
    lab("worksheet 1").assert_refused("worksheet 1 --output")
