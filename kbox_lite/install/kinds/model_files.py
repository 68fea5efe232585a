"""Saved models, which people take for files of word vectors."""

import re

from kbox_lite.errors import InputError

_EXPORT = "save its vectors in word2vec's format and install those, or keep it whole with --kind files"
_MODELS = (
    (rb"\xba\x16\x4f\x2f", "a fastText model", "install the .vec file that comes with it"),
    (rb"\x80[\x02-\x05].{0,32}gensim\.", "a gensim model", "install what its `save_word2vec_format` writes"),
    (rb"\x80\x02\x8a\x0al\xfc\x9cF|PK\x03\x04.{26}[^/]{1,255}/data\.pkl(?:FB|\x80\x02)", "a PyTorch file", _EXPORT),
    (rb"\x80[\x02-\x05]", "a Python pickle", _EXPORT),
    (rb"\x93NUMPY", "a NumPy array", _EXPORT),
    (rb"PK\x03\x04.{26}[\w.-]{1,255}\.npy", "an archive of NumPy arrays", _EXPORT),
    (rb"\x89HDF\r\n", "an HDF5 file", _EXPORT),
    (rb"GGUF[\x01-\x09]\0", "a GGUF model", _EXPORT),
    (rb'.{4}\0{4}\{"', "a safetensors file", _EXPORT),
)


def refuse_model(name: str, head: bytes) -> None:
    for magic, what, advice in _MODELS:
        if re.match(magic, head, re.DOTALL):
            raise InputError(f"{name} is {what}, which cannot be read as data: {advice}")
