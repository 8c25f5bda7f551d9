"""Draw the README's pictures from the demo's vectors. It needs the extra `dev`, and Chromium."""

import argparse
import io
import shutil
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

import wordvane as wv
from wordvane import bias, viz
from wordvane.cli.commands.demo import CONCEPT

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
    parser.add_argument("folder", type=Path, help="the folder that `wordvane demo` wrote")
    parser.add_argument("--browser", default=shutil.which("chromium"))
    arguments = parser.parse_args()
    vectors, concept = (
        wv.load(arguments.folder / "speeches.safetensors"),
        arguments.folder / CONCEPT,
    )
    fair = bias.debias(vectors, concept)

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

        tab = browser.new_page(viewport={"width": 1080, "height": 740})
        tab.set_content(viz.report(bias.audit(vectors, after=fair, concept=concept)).html)
        write(Image.open(io.BytesIO(tab.screenshot())), "report.png")


if __name__ == "__main__":
    main()
