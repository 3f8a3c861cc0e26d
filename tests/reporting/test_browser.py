from tests.reporting.studies import HTML


def test_names_that_look_like_html_or_formulas_stay_text(visit, full_run):
    page = visit(full_run)
    assert page.locator("img, i, u, b").count() == 0 and page.locator("script").count() == 1
    assert HTML in page.locator("h1").inner_text()
    assert "<b>singular</b>" in page.locator("table", has_text="Message").inner_text()
    drawn = page.locator("svg text").all_text_contents()
    assert f"{HTML}0" in drawn and "true _阴性 $x^$" in drawn


def test_a_click_on_a_heading_sorts_its_table(visit, full_run):
    table = visit(full_run).locator("details .sortable table").first
    headings = table.locator("th").all_inner_texts()

    def sorted_by(heading):
        table.get_by_role("button", name=heading).first.click()
        return table.locator(f"tbody td:nth-child({headings.index(heading) + 1})").all_inner_texts()

    scores = [float(text) for text in sorted_by("AUROC")]
    assert scores == sorted(scores) and len(set(scores)) > 3
    assert [float(text) for text in sorted_by("AUROC")] == scores[::-1]
    assert sorted_by("#") == [str(place) for place in range(1, len(scores) + 1)] and len(scores) > 10
    assert (names := sorted_by("Algorithm")) == sorted(names)
    for _ in ("ascending", "descending"):
        assert sorted_by("p against best")[-1] == "\N{EN DASH}"


def test_a_link_opens_its_task_and_nothing_overflows_the_page(visit, many_tasks):
    page = visit(many_tasks)
    assert not page.locator("#task-8").is_visible()
    page.get_by_role("link", name="grades").click()
    assert page.locator("#task-8 svg").first.is_visible()
    page.set_viewport_size({"width": 400, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 400


def test_in_print_nothing_is_cut_off_and_closed_details_are_left_out(visit, full_run):
    page = visit(full_run)
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 688, "height": 1000})  # A4 within its margins
    assert page.evaluate("document.documentElement.scrollWidth") <= 688
    assert page.evaluate(
        "[...document.querySelectorAll('.scroll')].every(box => box.scrollHeight <= box.clientHeight + 1)"
    )
    assert page.locator(".answer").first.is_visible() and not page.locator(".fold").first.is_visible()
