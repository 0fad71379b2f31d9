"""What must be in sight without scrolling, on the screens of lecture rooms and on a phone."""

import pytest

pytestmark = pytest.mark.browser
VERDICTS = [f"[data-card={name}]" for name in ("convergence", "dominance", "collapse")]
SUBJECTS = {
    "Explore": [".card-network", *VERDICTS],
    "5. Exact is not mixed": [".card-trace-unit", '[data-card="unit kernel"] table', ".point"],
    "6. R̂ inverted": ["[data-card=finding]", *VERDICTS[1:], ".point"],
    "7. A null-model test": ["[data-card=answers] table", ".point"],
    "8. Agreement is not proof": [VERDICTS[0], "[data-card=agreement]", ".point"],
}


@pytest.mark.slow
def test_each_subject_is_above_the_fold_and_nothing_is_wider_than_a_phone(open_tab):
    tab = open_tab(network="pollination")
    tab.wait_for_text("Converged:", VERDICTS[0])
    for page, subjects in SUBJECTS.items():
        if page != "Explore":
            tab.turn_to(page)
            tab.page.wait_for_selector(".point:not(.unknown)")
        for width, height in ((1024, 768), (1280, 720)):
            tab.page.set_viewport_size({"width": width, "height": height})
            for subject in subjects:
                box = tab.page.locator(subject).first.bounding_box()
                assert box["y"] + box["height"] <= height, (page, subject, width)
    tab.close()

    phone = open_tab(window=(390, 844), theme="dark", network="three-by-three")
    for page in ("null-test", "search", "one-step", "agreement", None):
        phone.wait_for_state("sampling", "ready", "finished", "stopped")
        assert phone.page.locator(".main-scroll").evaluate("box => box.scrollWidth") <= 390
        if page:
            phone.page.get_by_label("Page", exact=True).select_option(page)
            phone.page.wait_for_url(f"**page={page}&**")
