"""Makes the training set: prepare.py ROOT OUT. Needs Pillow and NumPy.

ROOT is where the Debian packages that photos.txt names are unpacked. Each photo is copied, and
saved again several times as different cameras might have: moved off its old block grid, with
noise, sharpening, and another quantization table and colour resolution. A few made-up
screenshots keep the model from expecting nothing but photos.
"""

import shutil
import sys
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

COPIES = 7
SCREENSHOTS = 8
SIZE = (1280, 768)


def reframe(photo: Image.Image, random: np.random.Generator) -> Image.Image:
    zoom = min(random.uniform(1.05, 2.6), photo.width / SIZE[0], photo.height / SIZE[1])
    width, height = SIZE[0] * zoom, SIZE[1] * zoom
    left = random.uniform(0, max(0, photo.width - width))
    top = random.uniform(0, max(0, photo.height - height))
    box = (left, top, min(photo.width, left + width), min(photo.height, top + height))
    frame = photo.resize(SIZE, Image.Resampling.LANCZOS, box)
    return frame.transpose(Image.Transpose(int(random.integers(7))))


def soften(noise: np.ndarray, amount: float) -> np.ndarray:
    for axis in (0, 1):
        noise = noise + amount * (np.roll(noise, 1, axis) + np.roll(noise, -1, axis))
    return noise / noise.std()


def expose(frame: Image.Image, random: np.random.Generator) -> Image.Image:
    pixels = np.asarray(frame, np.float32)
    grain = soften(random.standard_normal((*pixels.shape[:2], 1), np.float32), random.uniform(0, 0.6))
    colour = random.standard_normal(pixels.shape, np.float32)
    for _ in range(random.integers(1, 5)):
        colour = soften(colour, 0.5)
    strength = 4 * random.random() ** 2 * (1.4 - pixels / 255)
    noisy = pixels + strength * (grain + random.random() * colour) + 0.5
    sharpen = ImageFilter.UnsharpMask(random.uniform(0.6, 1.6), int(random.integers(70)), 0)
    return Image.fromarray(noisy.clip(0, 255).astype(np.uint8)).filter(sharpen)


def screenshot(random: np.random.Generator) -> Image.Image:
    def colour() -> tuple[int, ...]:
        return tuple((random.choice([20, 245]) + random.normal(0, 60 * random.random(), 3)).clip(0, 255).astype(int))

    page = Image.new("RGB", SIZE, "white")
    draw = ImageDraw.Draw(page)
    words = Path(__file__).read_text().split()
    for _ in range(14):
        x, y = int(random.integers(-200, SIZE[0])), int(random.integers(-100, SIZE[1]))
        draw.rounded_rectangle((x, y, x + 600, y + 300), int(random.integers(20)), colour(), colour())
        text = "\n".join(" ".join(random.choice(words, 7)) for _ in range(random.integers(1, 12)))
        draw.text((x + 9, y + 9), text, colour(), font_size=int(random.integers(11, 36)))
    return page


def save(frame: Image.Image, path: Path, random: np.random.Generator) -> None:
    subsampling = int(random.choice([0, 1, 1, 2, 2, 2]))
    if random.random() < 0.6:
        quality = int(99 - 35 * random.random() ** 2.5)
        frame.save(path, quality=quality, subsampling=subsampling)
        return
    frequency = np.add.outer(np.arange(8), np.arange(8)).ravel()
    luma = random.uniform(1, 4) + random.uniform(0.1, 1.5) * frequency
    chroma = np.minimum(luma * random.uniform(1, 3), luma.max() * random.uniform(0.8, 1.5))
    tables = [table.round().astype(int).tolist() for table in (luma, chroma)]
    frame.save(path, qtables=tables, subsampling=subsampling)


def main(root: Path, out: Path) -> None:
    random = np.random.default_rng(1)
    out.mkdir(parents=True, exist_ok=True)
    lines = Path(__file__).with_name("photos.txt").read_text().splitlines()
    for number, name in enumerate(line for line in lines if not line.startswith("#")):
        shutil.copy(root / name, out / f"{number}.jpg")
        photo = Image.open(root / name).convert("RGB")
        for copy in range(COPIES):
            save(expose(reframe(photo, random), random), out / f"{number}-{copy}.jpg", random)
    for number in range(SCREENSHOTS):
        save(screenshot(random), out / f"screen-{number}.jpg", random)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
