"""Draw the README's pictures from the demo's vectors. It needs the extra `dev`, and Chromium."""

import argparse
import io
import shutil
import warnings
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

import wordvane as wv
from wordvane import bias, viz
from wordvane.cli.commands.demo import audit_of

GROUPS = {
    "War": "army navy troops battle enemy soldiers artillery fleet victory",
    "Money": "banks currency gold silver debt taxes revenue credit treasury",
    "Welfare": "schools teachers children medicare doctors housing families college",
    "Land": "rivers forests farms mines canals railroads wheat cotton timber",
    "Law": "courts judges jury trial crime statute prison constitution",
}


def write(image: Image.Image, name: str) -> None:
    """Save with a palette, which takes a third of the space."""
    image.convert("RGB").quantize(128, Image.Quantize.MAXCOVERAGE).save(
        Path(__file__).with_name(name), optimize=True
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vectors", help="vectors of the State of the Union addresses")
    parser.add_argument("--browser", default=shutil.which("chromium"))
    arguments = parser.parse_args()
    vectors = wv.load(arguments.vectors)
    warnings.simplefilter("ignore", wv.WordvaneWarning)  # the speeches lack many listed words
    fair = bias.debias(vectors)

    plot = io.BytesIO()
    groups = {name: words.split() for name, words in GROUPS.items()}
    viz.scatter(vectors, groups).figure.savefig(plot, dpi=180)
    write(Image.open(plot), "plot.png")

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=arguments.browser)
        tab = browser.new_page(viewport={"width": 1170, "height": 740}, reduced_motion="reduce")
        tab.set_content(viz.explorer(vectors, after=fair, title="State of the Union").html)
        for box, word in {"a": "france", "b": "french", "c": "spain", "word": "railroad"}.items():
            tab.fill(f"#{box}", word)
            if box in ("c", "word"):
                tab.keyboard.press("Enter")
        write(Image.open(io.BytesIO(tab.screenshot())), "explorer.png")

        tab = browser.new_page(viewport={"width": 860, "height": 1000})
        tab.set_content(viz.report(audit_of(vectors, fair)).html)
        whole = Image.open(io.BytesIO(tab.screenshot(full_page=True)))
        evidence = round(tab.locator("#tests").bounding_box()["y"]) - 30
        sheet = Image.new("RGB", (2 * 860 + 8, 1180), "#d5dae1")
        for column, top in enumerate((0, evidence)):
            sheet.paste(whole.crop((0, top, 860, top + 1180)), (column * 868, 0))
        write(sheet, "report.png")


if __name__ == "__main__":
    main()
