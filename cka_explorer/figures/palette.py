"""Data colours. Each has at least 3:1 contrast on both the light and the dark page.

Blue and orange always mean X and Y. Colour is never the only cue: X is drawn with circles and Y
with diamonds, and curves differ in dash.
"""

X = "#2b83c9"
Y = "#d16b00"
SIDES = {"X": X, "Y": Y}
SCORE = "#14957f"
OTHER = "#a65fb8"
NEUTRAL = "#808495"
# For the classes of a data set, on either side.
CLASSES = (SCORE, OTHER, "#a38a00")
# The browser puts the theme's text colour in its place.
TEXT = "currentColor"

# Matrices: purple below zero, green above, and the page itself at zero.
POSITIVE_RGB = (20, 149, 127)
NEGATIVE_RGB = (166, 95, 184)
# The strongest tint on which the theme's text stays readable, light or dark.
STRONGEST_TINT = 0.7
# From light to dark all the way, so that the sign shows in greyscale where no number gives it.
SIGNED = ("#fce8ff", "#e6c4f2", "#b2b5b8", "#14957f", "#055246")
SIGNED_KEY = "Dark green is above 0, and pale purple is below."

_VARIABLES = {
    "x": X,
    "y": Y,
    # Text needs more contrast than a mark does.
    "x-text": "light-dark(#1767a8, #6db4ee)",
    "y-text": "light-dark(#a35200, #f2a04d)",
    "score": SCORE,
    "other": OTHER,
    "positive": " ".join(map(str, POSITIVE_RGB)),
    "negative": " ".join(map(str, NEGATIVE_RGB)),
    "tint": STRONGEST_TINT,
} | {f"class-{index}": colour for index, colour in enumerate(CLASSES)}
CSS = ":root{" + "".join(f"--{name}:{value};" for name, value in _VARIABLES.items()) + "}"

# Drawn here, because Streamlit fetches a named icon from an outside host.
ICON = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16">'
    f'<circle cx="5" cy="11" r="4.5" fill="{X}"/><path d="M11 0l5 5-5 5-5-5z" fill="{Y}"/></svg>'
)


def on_paper(share: float) -> str:
    """The page's colour for a share of the scale, from −1 to 1, on white."""
    full, strength = NEGATIVE_RGB if share < 0 else POSITIVE_RGB, STRONGEST_TINT * abs(share)
    return "#" + "".join(f"{round(255 + (c - 255) * strength):02x}" for c in full)
