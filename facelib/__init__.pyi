from .annotate import Annotator as Annotator
from .biography.subject import find_subject as find_subject
from .clean.labels import clean_labels as clean_labels
from .faces.table import find_faces as find_faces
from .gallery.gallery import Gallery as Gallery
from .gallery.gallery import clean_photos as clean_photos
from .gallery.gallery import open_gallery as open_gallery
from .mining import mine as mine
from .refine.estimator import LabelRefiner as LabelRefiner
from .refine.graph import knn_graph as knn_graph
from .refine.solve import refine_labels as refine_labels
from .verify.verifier import Verifier as Verifier
from .wikimedia.collect import collect as collect

__version__: str
__all__: list[str]
