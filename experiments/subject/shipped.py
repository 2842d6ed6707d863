"""Refit the models that `facelib subject` ships: python -m experiments.subject.shipped

It needs LFW, the labelled Wikipedia pages and the SFace model files.
"""

from experiments.datasets import lfw
from experiments.subject.methods import prior_model
from experiments.subject.people import described, pair_histograms, split_people
from experiments.subject.real_pages import labelled_pages
from facelib.biography.cues import Words
from facelib.biography.fit import fit, learn_words
from facelib.biography.model import SHIPPED, SubjectModel, save_model
from facelib.biography.page_faces import page_pipeline


def fit_shipped(features: str) -> SubjectModel:
    pages = labelled_pages(page_pipeline(features))
    histograms = pair_histograms(described(split_people(lfw())[0], features))
    return fit(prior_model(features, histograms, learn_words(pages, Words())), pages)


if __name__ == "__main__":
    for name, path in SHIPPED.items():
        save_model(fit_shipped(name), path)
        print(f"wrote {path}")
