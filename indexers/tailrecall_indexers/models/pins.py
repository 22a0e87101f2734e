"""The default models, known by their files. The default weights were fitted with these."""

import hashlib
from pathlib import Path
from typing import NamedTuple


class Pin(NamedTuple):
    """The exact files of one model.

    `revision` is a commit that has those files, in case the main branch moves on. `sums` lists
    their hashes in the format that `sha256sum` prints.
    """

    revision: str
    sums: str

    @property
    def files(self) -> dict[str, str]:
        words = self.sums.split()
        return dict(zip(words[1::2], words[::2], strict=True))

    def matches(self, folder: Path) -> bool:
        return all(
            (folder / name).is_file() and sha256_of(folder / name) == digest
            for name, digest in self.files.items()
        )


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


PINS = {
    "ibm-granite/granite-embedding-97m-multilingual-r2": Pin(
        "835ad14087e140460703cf0fae09f97d469d65c2",
        """
        8bc5c9a40814fcf48d2fbe7cfeff4bee6736c3c2a823ba0ce098985c59d12ab7 1_Pooling/config.json
        de948b0bdc6f356afad7a84b276d8dd7e7fe10fb9add1bb5e610621c28e41ebc config.json
        93a59cbc7d82a47a7148719d9b21c0f2f111121e495b3918143184f4cd0ea25e config_sentence_transformers.json
        f3ea88b230492811046145513710e76b4cc8c2ad49e8708da0e7247e548903be model.safetensors
        84e40c8e006c9b1d6c122e02cba9b02458120b5fb0c87b746c41e0207cf642cf modules.json
        967ef958285e4a7a37d8ff1832473d967edd913b4e48572f31c3d3ea361d5327 sentence_bert_config.json
        013787ee251ff611722479197c00853b62113ad303cb0a36524231783c676c69 special_tokens_map.json
        4f2842d568e2724370aec203652a42ac783c7937f8347a1a2cc7506d71f1582f tokenizer.json
        6ed69389e30a8ecabfce2f9ebcdf0c908b34056f24d994340f2f216521c057d5 tokenizer_config.json
        """,
    ),
    "cross-encoder/ms-marco-MiniLM-L6-v2": Pin(
        "233902d25c440f23af6f7d6e94d2946bac0bee0a",
        """
        380e02c93f431831be65d99a4e7e5f67c133985bf2e77d9d4eba46847190bacc config.json
        821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae model.safetensors
        3c3507f36dff57bce437223db3b3081d1e2b52ec3e56ee55438193ecb2c94dd6 special_tokens_map.json
        d241a60d5e8f04cc1b2b3e9ef7a4921b27bf526d9f6050ab90f9267a1f9e5c66 tokenizer.json
        a5c2e5a7b1a29a0702cd28c08a399b5ecc110c263009d17f7e3b415f25905fd8 tokenizer_config.json
        07eced375cec144d27c900241f3e339478dec958f92fddbc551f295c992038a3 vocab.txt
        """,
    ),
}
