"""The app's pages. Each is imported and built only when someone opens it."""

from typing import NamedTuple


class PageEntry(NamedTuple):
    """Where to find a page: `view` names a subclass of View in `module`.

    Pages that share a `group` share a menu in the navigation.
    """

    slug: str
    title: str
    module: str
    view: str
    group: str = ""


LESSONS = tuple(
    PageEntry(slug, title, f"fiberscope.ui.lessons.{module}", view, group="Lessons")
    for slug, title, module, view in (
        ("fiber", "What a fiber is", "fiber", "FiberLesson"),
        ("one-step", "One step at a time", "one_step", "OneStepLesson"),
        ("islands", "Two islands", "islands", "IslandsLesson"),
        ("short-cap", "When the cap is too short", "short_cap", "ShortCapLesson"),
        ("not-mixed", "Exact is not mixed", "not_mixed", "NotMixedLesson"),
        ("inverted", "R̂ inverted", "inverted", "InvertedLesson"),
        ("first-test", "A null-model test", "null_test", "NullTestLesson"),
        ("agreement", "Agreement is not proof", "agreement", "AgreementLesson"),
    )
)
PAGES = (
    PageEntry("explore", "Explore", "fiberscope.ui.pages.explore", "Explorer"),
    PageEntry("compare", "Compare", "fiberscope.ui.pages.compare", "Comparer"),
    PageEntry("oracle", "Oracle", "fiberscope.ui.pages.oracle.page", "Oracle"),
    PageEntry("null-test", "Null test", "fiberscope.ui.pages.null_test.page", "NullTestView"),
    PageEntry("search", "Search", "fiberscope.ui.pages.search.page", "SearchView"),
    *LESSONS,
)
