"""Open information extraction, in ReVerb's way. It serves both the installer of corpora and the ranker."""

from kbox_lite.extraction.reverb import Extraction, extract

__all__ = ["Extraction", "extract"]
