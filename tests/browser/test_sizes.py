"""Sizes, units and mirror images on the page."""

import zipfile

import pytest
from conftest import run, serving
from playwright.sync_api import expect

FACES = [(0, 2, 1), (0, 1, 3), (1, 2, 3), (0, 3, 2)]
RELATIONS = """<Relationships><Relationship Target="/3D/3dmodel.model" Id="r"
Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/></Relationships>"""


def write_corner(path, unit, x, y, z):
    """A tetrahedron with three different legs, which is not its own mirror image."""
    corners = [(0, 0, 0), (x, 0, 0), (0, y, 0), (0, 0, z)]
    vertices = "".join(f'<vertex x="{a}" y="{b}" z="{c}"/>' for a, b, c in corners)
    faces = "".join(f'<triangle v1="{a}" v2="{b}" v3="{c}"/>' for a, b, c in FACES)
    with zipfile.ZipFile(path, "w") as package:
        package.writestr("_rels/.rels", RELATIONS)
        package.writestr(
            "3D/3dmodel.model",
            f'<model unit="{unit}"><resources><object id="1"><mesh>'
            f"<vertices>{vertices}</vertices><triangles>{faces}</triangles></mesh>"
            '</object></resources><build><item objectid="1"/></build></model>',
        )


@pytest.fixture(scope="module")
def parts(tmp_path_factory):
    folder = tmp_path_factory.mktemp("parts")
    write_corner(folder / "left.3mf", "inch", 4, 2, 1)
    write_corner(folder / "right.3mf", "millimeter", -101.6, 50.8, 25.4)
    write_corner(folder / "small.3mf", "millimeter", 4, 2, 1)
    run(folder, "index . -o parts.index --method rigid")
    with serving(folder, "serve parts.index --port 0") as url:
        yield url


def test_results_show_sizes_and_mirror_images_and_can_be_filtered(page, parts):
    page.goto(f"{parts}similar?name=left.3mf")
    expect(page.locator(".heading .size")).to_have_text("4 × 2 × 1 in")
    expect(page.locator(".card")).to_have_count(2)
    mirrored = page.locator(".card", has_text="Mirror image")
    expect(mirrored).to_contain_text("101.6 × 50.8 × 25.4 mm")
    expect(mirrored).to_contain_text("Volume 21850 mm³")

    same_size = page.get_by_label("Same size within")
    same_size.fill("2")
    same_size.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("such as 2%")
    same_size.fill("2%")
    same_size.press("Enter")
    expect(page.locator(".card b")).to_have_text(["right.3mf"])
    page.reload()
    expect(page.locator(".card b")).to_have_text(["right.3mf"])
    page.get_by_label("Length").fill("..3in")
    page.get_by_role("button", name="Filter").click()
    expect(page.get_by_text("No other shape has such a size.")).to_be_visible()


def test_an_upload_keeps_its_unit(page, parts, tmp_path):
    write_corner(tmp_path / "query.3mf", "centimeter", 0.4, 0.2, 0.1)
    page.goto(parts)
    page.locator("#file").set_input_files(tmp_path / "query.3mf")
    page.get_by_label("Same size within").fill("0.1mm")
    page.keyboard.press("Enter")
    expect(page.locator(".card b")).to_have_text(["small.3mf"])
    page.get_by_role("link", name="small.3mf").click()
    expect(page.get_by_role("row", name="Area")).to_contain_text("mm²")
