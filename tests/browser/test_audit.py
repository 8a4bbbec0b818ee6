import pytest
from playwright.sync_api import expect

RIGHT = 'claim "12: a die averages": mean(d6) is 3.5\n'
WRONG = 'erratum "411: armour always helps" for armour_class in 1..9: d6 + armour_class > 2 because "a 1 is low"\n'


@pytest.mark.parametrize(
    ("text", "headline", "is_green"),
    [
        (RIGHT * 2, "all 2 of the guide's statements are right", True),
        (RIGHT + WRONG * 2, "2 of the guide's 3 statements are wrong", False),
        ("", "these rules have no statements to check", False),
    ],
)
def test_the_headline_is_about_the_guide(bench, page, text, headline, is_green):
    bench.open("audit", text=text)
    expect(page.locator(".headline .value")).to_have_text(headline)
    expect(page.locator(".headline .good")).to_have_count(int(is_green))


def test_a_wrong_statement_reads_on_a_phone(bench, page):
    page.set_viewport_size({"width": 340, "height": 700})
    bench.open("audit", text=RIGHT + WRONG)
    wrong = page.locator("tbody tr").first
    expect(wrong.locator("""[data-column="guide's line"]""")).to_have_text("411")
    expect(wrong).to_contain_text("It fails when armour class is 1 and d6 gives 1.")
    assert wrong.locator("[data-column=statement]").bounding_box()["width"] > 250
    assert page.evaluate(
        "[...document.querySelectorAll('html, .scroll')].every(it => it.scrollWidth <= it.clientWidth)"
    )
