"""What each cue adds to each face, in plain words, with every face above its own column."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from facelib.biography.crops import crop_face
from facelib.biography.page_faces import PageFaces

_WORDS = {
    "bias": "any face starts here",
    "pr_imSource": "the photo is in the infobox",
    "captionShowsSubject": "the caption says that the subject is pictured",
    "captionShowsOnlyOthers": "the caption pictures only other people",
    "psNameInCaption": "the caption has the subject's name",
    "secondNameInCaption": "the caption has another name",
    "posWordInCaption": "the caption has a word like “portrait”",
    "negWordInCaption": "the caption has a word like “with”",
    "leftWordOne": "what comes just before the name",
    "leftWordTwo": "what comes two words before the name",
    "rightWordOne": "what comes just after the name",
    "rightWordTwo": "what comes two words after the name",
    "placeAgrees": "it is where the caption puts the subject",
    "placeDisagrees": "it is not where the caption puts the subject",
    "orderAgrees": "its place fits the order of the names",
    "orderDisagrees": "its place is against the order of the names",
    "nameInImageFile": "the file name has the subject's name",
    "fileShowsOnlyOthers": "the file is named after someone else",
    "posWordInFname": "the file name has a word like “portrait”",
    "negWordInFname": "the file name has a word like “team”",
    "isTheLargestFace": "it is the largest face",
    "logRelativeSize": "how much smaller it is than the largest",
    "logFaces": "how many faces share the photo",
    **{f"pr_imNumOfFaces={count}": f"the photo has {count} faces" for count in range(4)},
    "pr_imNumOfFaces=1": "the photo has one face",
    "pr_imNumOfFaces=4": "the photo has 4 faces or more",
}


def draw_cues(faces: PageFaces, terms: pd.DataFrame) -> Figure:
    """`terms` has a row for each face, and a column for each cue."""
    order = np.lexsort((faces.boxes[:, 0], faces.image))
    used = terms.columns[terms.abs().max() > 0]
    cues = sorted(used, key=lambda cue: [list(_WORDS).index(part) for part in cue.split("&")])
    plain = {cue: ", and ".join(_WORDS[part] for part in cue.split("&")) for cue in cues}
    shown = terms[cues].rename(columns=plain)
    shown = shown.assign(**{"log odds (the sum)": terms.sum(axis=1)}).iloc[order].T

    figure, (top, axes) = plt.subplots(2, figsize=(10, 7), height_ratios=[1, 3.6])
    style = {"annot": True, "fmt": "+.2f", "cmap": "RdBu", "center": 0, "cbar": False}
    sns.heatmap(shown, mask=shown == 0, yticklabels=True, ax=axes, **style)
    axes.set(xlabel="face")
    axes.grid(False)
    for column, face in enumerate(order):
        image = faces.page.images[faces.image[face]]
        crop = np.asarray(crop_face(image.pixels(), faces.boxes[face]))
        panel = top.inset_axes((column / len(order), 0, 1 / len(order), 0.72))
        panel.imshow(crop)
        panel.axis("off")
        if not column or faces.image[order[column - 1]] != faces.image[face]:
            place = "Infobox" if image.infobox else "Body"
            text = f"{place}\n{image.wiki_filename}\n“{image.caption}”"
            top.text(column / len(order) + 0.02, 0.75, text, fontsize=8, parse_math=False)
            axes.axvline(column, color="black", linewidth=0.8)
    top.set_xlim(0, 1)
    top.axis("off")
    return figure
