"""Translates the fields of older lesson files into today's, so that no other code needs to know them.

Those files arranged the whole window with `view`, `look`, `more` and `data`. Today a step names its plots in
`show`, and the controls that its task needs appear beside its words, so `more` and `data` are dropped.
"""

from typing import Any

from core.lessons.schema import MAX_TEXT

_VIEWS = {
    "Fit": "fit",
    "Residuals": "residuals",
    "Scores": "scores",
    "Confusion": "confusion",
    "ROC": "roc",
    "Coefficients": "coefficients",
    "This step": "step",
    "Compare": "race",
}  # not shown
_LOOKS = {"contours": "landscape", "surface": "surface", "profile": "profile"}


def translate_old_fields(lesson: dict[str, Any]) -> None:
    """Changes the fields in place. Whatever is malformed stays as it is, to be reported as a mistake."""
    shared = _group(lesson, "setup")
    shared_plots = _take_plots(shared)
    for step in _groups(lesson, "step"):
        own = _group(step, "setup")
        plots = shared_plots | _take_plots(own)
        view, look = plots.get("view", "fit"), plots.get("look", "landscape")
        asked_view = _take_plot(_group(_group(step, "task"), "change"), "view", _VIEWS)
        if step.get("show"):
            if isinstance(step["show"], list):
                step["show"] = [look if plot == "landscape" else plot for plot in step["show"]]
            continue
        if (view, look) != ("fit", "landscape"):
            step["show"] = [view, look if look != "landscape" else "fit"]
            # The whole window drew the best fit from the start, which a step with plots does not.
            if "best" not in shared | own and isinstance(step.setdefault("setup", own), dict):
                own["best"] = "always"
        if asked_view:
            _show_instead_of_asking(step, asked_view, bool((shared | own).get("trained")))


def _show_instead_of_asking(step: dict[str, Any], plot: str, is_trained: bool) -> None:
    """Shows the plot after the guess. If the task asked for nothing else, its words open the explanation."""
    task = step["task"]
    task.setdefault("show", [plot])
    has_more_to_do = task["change"] or task.get("goal") or task.get("until", "trained") != "trained"
    if has_more_to_do or not is_trained:
        return
    step["task"] = {"show": task["show"]}
    if isinstance(task.get("say"), str) and isinstance(step.get("explain"), str):
        both = f"{task['say']}\n\n{step['explain']}"
        step["explain"] = both if len(both) <= MAX_TEXT else step["explain"]


def _take_plots(setup: dict[str, Any]) -> dict[str, str]:
    """Removes the old fields from a setup, and returns the plots that `view` and `look` named."""
    for name in ("more", "data"):
        setup.pop(name, None)
    for compared in _groups(setup, "compare"):
        _take_plot(compared, "view", _VIEWS)
    plots = {"view": _take_plot(setup, "view", _VIEWS), "look": _take_plot(setup, "look", _LOOKS)}
    return {name: plot for name, plot in plots.items() if plot}


def _take_plot(group: dict[str, Any], name: str, plots: dict[str, str]) -> str:
    return plots[group.pop(name)] if isinstance(group.get(name), str) and group[name] in plots else ""


def _group(parent: dict[str, Any], name: str) -> dict[str, Any]:
    return group if isinstance(group := parent.get(name), dict) else {}


def _groups(parent: dict[str, Any], name: str) -> list[dict[str, Any]]:
    items = parent.get(name)
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []
