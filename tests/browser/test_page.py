import re
import shutil

from conftest import run, serving
from playwright.sync_api import expect

CAT = "cat/cat_00.ply"
# How many pixels are drawn, how many of them are orange, and a checksum of all.
PIXELS = """canvas => new Promise(done => requestAnimationFrame(() => {
    const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
    copy.drawImage(canvas, 0, 0);
    const data = copy.getImageData(0, 0, canvas.width, canvas.height).data;
    let [drawn, orange, sum] = [0, 0, 0];
    for (let at = 0; at < data.length; at += 4) {
        drawn += data[at + 3] > 0;
        orange += data[at] > 1.5 * data[at + 2];
        sum = (sum * 31 + data[at]) | 0;
    }
    done({ drawn, orange, sum });
}))"""


def names(page):
    return page.locator(".card b")


def search_for(page, words):
    page.get_by_role("searchbox").fill(words)
    page.keyboard.press("Enter")


def test_words_then_find_similar_then_back(page, site):
    page.goto(site)
    expect(names(page)).to_have_count(48)
    search_for(page, "CAT")
    expect(names(page)).to_have_text([re.compile("cat")] * 8)
    page.get_by_role("link", name="Find similar").first.press("Enter")
    expect(page.get_by_role("heading")).to_contain_text("Shapes like cat/")
    expect(names(page).first).to_contain_text("cat")
    expect(page.locator(".card img").first).to_have_js_property("naturalWidth", 256)
    page.go_back()
    expect(page.get_by_role("heading")).to_have_text("8 shapes for “CAT”")
    expect(page.get_by_role("searchbox")).to_have_value("CAT")
    search_for(page, "unicorn")
    expect(page.get_by_text("No name, folder, label or tag")).to_be_visible()


def test_marks_refine_the_search_and_live_in_the_address(page, site):
    page.goto(f"{site}similar?name={CAT}")
    first, last = names(page).first.inner_text(), names(page).last.inner_text()
    page.get_by_role("button", name=f"{last} is good").click()
    expect(names(page).first).to_have_text(last)
    page.get_by_role("button", name=f"{first} is bad").click()
    expect(page.locator(".marks a")).to_have_count(2)
    page.reload()
    expect(names(page).first).to_have_text(last)
    expect(names(page).filter(has_text=first)).to_have_count(0)


def test_a_dropped_or_chosen_file_is_searched_for(page, site, folder):
    page.goto(site)
    expect(names(page)).to_have_count(48)
    page.locator("#file").set_input_files(folder / "shapes" / CAT)
    expect(page.get_by_role("heading")).to_have_text("Shapes like cat_00.ply")
    expect(names(page).first).to_have_text("cat_00.ply")
    drop = "() => { const data = new DataTransfer(); data.items.add(new File(['OFF x'], 'bad.off')); return data }"
    page.dispatch_event("main", "drop", {"dataTransfer": page.evaluate_handle(drop)})
    expect(page.get_by_role("alert")).to_contain_text("bad.off")
    page.go_back()
    expect(names(page).first).to_have_text("cat_00.ply")


def test_labels_and_tags_are_saved_and_stay_text(page, site):
    markup = '<img src=x onerror="throw 1">'
    page.goto(f"{site}shape?name={CAT}")
    page.get_by_label("Label", exact=True).fill(markup)
    page.get_by_label("Tags").fill("whiskers, old")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Saved", exact=True)).to_be_visible()
    page.reload()
    expect(page.get_by_label("Tags")).to_have_value("old, whiskers")
    search_for(page, "whisker")
    expect(page.locator(".card small")).to_have_text([f"{markup} · cat"])
    names(page).click()
    page.get_by_label("Label", exact=True).fill("")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Saved", exact=True)).to_be_visible()


def test_the_viewer_turns_zooms_and_colours(page, site):
    page.goto(f"{site}shape?name={CAT}")
    expect(page.get_by_role("row", name="Defects")).to_contain_text("None")
    canvas = page.locator("canvas")
    start = canvas.evaluate(PIXELS)
    assert start["drawn"] > 5000
    canvas.press("-")
    smaller = canvas.evaluate(PIXELS)
    assert 0.65 < smaller["drawn"] / start["drawn"] < 0.75
    canvas.hover()
    page.mouse.down()
    page.mouse.move(600, 300)
    page.mouse.up()
    turned = canvas.evaluate(PIXELS)
    assert turned["drawn"] != smaller["drawn"]
    expect(page.get_by_role("option")).to_have_text(
        ["Its own", "Heat kernel signature"]
    )
    expect(page.get_by_text("Search by this part")).to_have_count(0)
    page.get_by_role("combobox").select_option("hks")
    expect(page.get_by_text("Yellow is high")).to_be_visible()
    painted = canvas.evaluate(PIXELS)
    assert painted["drawn"] == turned["drawn"] and painted["sum"] != turned["sum"]


def test_duplicates_and_evaluation_on_a_narrow_screen(page, site, folder, tmp_path):
    for species in sorted((folder / "shapes").iterdir())[:2]:
        shutil.copytree(species, tmp_path / "few" / species.name)
    shutil.copy(folder / "shapes" / CAT, tmp_path / "few/twin-a.ply")
    shutil.copy(folder / "shapes" / CAT, tmp_path / "few/twin-b.ply")
    run(tmp_path, "index few -o few.index --method rigid")
    page.set_viewport_size({"width": 360, "height": 700})
    with serving(tmp_path, "serve few.index --port 0") as url:
        page.goto(url)
        for link, shown in [
            ("Duplicates", page.get_by_text("twin-b.ply")),
            ("Evaluation", page.get_by_alt_text("Precision and recall")),
        ]:
            page.get_by_role("link", name=link).click()
            expect(shown).to_be_visible()
            assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.get_by_role("link", name="Shapes").click()
    expect(page.get_by_role("alert")).to_contain_text("does not answer")


def test_a_result_is_compared_in_matching_colours(page, site):
    page.goto(f"{site}similar?name={CAT}")
    page.get_by_role("link", name="Compare").first.click()
    expect(page.get_by_text("Confidence")).to_be_visible()
    source, target = (
        canvas.evaluate(PIXELS) for canvas in page.locator("canvas").all()
    )
    assert min(source["orange"], target["orange"]) > 100


def test_a_picked_region_finds_its_shape(page, site, folder, tmp_path):
    (tmp_path / "few").mkdir()
    for shape in (folder / "shapes").glob("*/*_00.ply"):
        shutil.copy(shape, tmp_path / "few")
    run(tmp_path, "index few -o few.index --method parts")
    with serving(tmp_path, "serve few.index --port 0") as url:
        page.goto(f"{url}shape?name=cat_00.ply")
        canvas = page.locator("canvas")
        assert canvas.evaluate(PIXELS)["orange"] == 0
        canvas.press("Enter")
        assert canvas.evaluate(PIXELS)["orange"] > 100
        page.get_by_role("combobox").select_option("distinction")
        expect(page.get_by_text("Yellow is high")).to_be_visible()
        page.get_by_role("button", name="Search by this part").click()
        expect(names(page).first).to_have_text("cat_00.ply")
        page.go_back()
        expect(page.get_by_role("combobox")).to_have_value("distinction")
        expect(page.get_by_role("button", name="Search by this part")).to_be_enabled()
