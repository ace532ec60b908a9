"""An item's images: found by their references, checked, and held to the limits."""

import base64
import hashlib
import io
import re
import warnings

from annotation.core.errors import BadInput, shorten
from annotation.core.item import Image, ImagePart
from annotation.formats import limits
from annotation.formats.records.image_files import ImageFiles
from annotation.formats.tables.values import as_text, is_blank, unpacked

_FORMATS = ("PNG", "JPEG", "WEBP", "GIF")
_BETWEEN_PATHS = re.compile(r"(?<=\.png|\.jpg|\.gif)\s*[;|,\n]|(?<=\.jpeg|\.webp)\s*[;|,\n]", re.IGNORECASE)
_BETWEEN_URIS = re.compile(r"[;|,\s]+(?=data:|https?://)")


class ItemImages:
    """Collects the images of one item."""

    def __init__(self, files: ImageFiles) -> None:
        self._files = files
        self._room = limits.MAX_IMAGE_BYTES
        self.found: dict[str, Image] = {}

    def parts(self, cell: object) -> list[ImagePart]:
        """The images of a cell: one, a list, or several with separators between them."""
        value = unpacked(cell)
        if isinstance(value, str):
            is_uri = value.lstrip().startswith(("data:", "http://", "https://"))
            value = (_BETWEEN_URIS if is_uri else _BETWEEN_PATHS).split(value)
        return [
            self.part(one) for one in (value if isinstance(value, list) else [value]) if not is_blank(one)
        ]

    def part(self, reference: object) -> ImagePart:
        match reference:
            case {"data": str(encoded)}:
                reference = f"data:;base64,{encoded}"
            case {"url": str(inner)} | {"path": str(inner)}:
                reference = inner
        if not isinstance(reference, str):
            raise BadInput(f"{shorten(as_text(reference))!r} is no image. Give a path or a data URI.")
        reference = reference.strip()
        name = repr(shorten(reference))
        is_inline = reference[:5].lower() == "data:"
        data = _decode(reference, name) if is_inline else self._files.read(reference, self._room)
        self._room -= len(data)
        if self._room < 0:
            most = limits.MAX_IMAGE_BYTES // limits.MB
            raise BadInput(f"With {name} the item's images exceed {most} MB. Scale them down.")
        sha256 = hashlib.sha256(data).hexdigest()
        if sha256 not in self.found:
            self.found[sha256] = Image(sha256, _media_type(data, name), data)
        return {"type": "image", "sha256": sha256}


def _decode(uri: str, name: str) -> bytes:
    header, _, payload = uri.partition(",")
    try:
        if header.lower().endswith(";base64"):
            payload = "".join(payload.split()).rstrip("=")
            return base64.b64decode(payload + "=" * (-len(payload) % 4), altchars=b"-_", validate=True)
    except ValueError:
        pass
    raise BadInput(f"The image {name} is not valid base64. Write data:image/png;base64,… in full.")


def _media_type(data: bytes, name: str) -> str:
    """By content, after decoding the image, so that a broken one fails now and not before an annotator."""
    from PIL import Image as Pillow

    too_large = BadInput(f"The image {name} has more than {limits.MAX_IMAGE_PIXELS:,} pixels. Scale it down.")
    try:
        with (
            warnings.catch_warnings(action="ignore", category=Pillow.DecompressionBombWarning),
            Pillow.open(io.BytesIO(data), formats=_FORMATS) as image,
        ):
            if image.width * image.height > limits.MAX_IMAGE_PIXELS:
                raise too_large
            image.load()
            # Phones write JPEGs with a second picture inside, which Pillow calls MPO.
            return "image/jpeg" if image.format == "MPO" else f"image/{image.format}".lower()
    except Pillow.DecompressionBombError:
        raise too_large from None
    except (OSError, SyntaxError, ValueError, EOFError):
        raise BadInput(f"The image {name} is damaged, or not PNG, JPEG, WebP or GIF. Save it anew.") from None
