"""Records what the transformers library computes, for the tests in src/pretrained.

    reference.py                          remakes the tiny encoders beside this file
    reference.py ENCODER OUT [SOURCE...]  writes a real encoder's outputs for samples and files

It needs torch and transformers.
"""

import json
import sys
from pathlib import Path
from typing import Any

import tokenizers
import torch
import transformers

SAMPLES = [
    "",
    "Bits[MASK] = vector<s>(<pad>);",
    "int copy(char *to, char *from)\r\n{\n\tstrcpy(to, from);  /* Café */\n\tfree(from);\n}\n",
]
TRAINING_TEXT = [*SAMPLES, "read free other end f 0 1 2 3 4 5 6 7 8 9"] * 2
LIMIT = 24
SHAPE = {"hidden_size": 8, "intermediate_size": 12, "num_attention_heads": 2}


def record(encoder: str, out: Path, texts: list[str]) -> None:
    tokenizer = transformers.AutoTokenizer.from_pretrained(encoder, split_special_tokens=True)
    model = transformers.AutoModel.from_pretrained(encoder).eval()
    references = []
    for code in texts:
        inputs = tokenizer([code], truncation=True, return_tensors="pt")
        with torch.no_grad():
            states = model(**inputs).last_hidden_state[0]
        references.append(
            {
                "code": code,
                "tokens": tokenizer(code, add_special_tokens=False)["input_ids"],
                "states": states.double().round(decimals=6).tolist(),
            }
        )
    out.write_text(json.dumps(references) + "\n")


def random_weights(model: Any, folder: Path) -> dict[str, torch.Tensor]:
    """Saves the settings. The usual start, with no biases and gains of one, would hide mistakes."""
    model.config.save_pretrained(folder)
    for weight in model.parameters():
        torch.nn.init.normal_(weight, std=0.5)
    return dict(model.state_dict())


def tokenizer_settings(folder: Path, **settings: bool) -> None:
    text = json.dumps({"model_max_length": LIMIT, **settings})
    (folder / "tokenizer_config.json").write_text(text + "\n")


def word_pieces(*, lowercase: bool) -> Any:
    tokenizer = tokenizers.BertWordPieceTokenizer(lowercase=lowercase)
    tokenizer.train_from_iterator(TRAINING_TEXT, show_progress=False)
    return tokenizers.BertWordPieceTokenizer(tokenizer.get_vocab(), lowercase=lowercase)


def bert_config(tokenizer: Any) -> Any:
    size = tokenizer.get_vocab_size()
    return transformers.BertConfig(
        vocab_size=size, max_position_embeddings=LIMIT, num_hidden_layers=1, **SHAPE
    )


def bert_safetensors(folder: Path) -> None:
    """Like all-MiniLM-L6-v2, whose tokenizer.json asks for cutting and padding."""
    tokenizer = word_pieces(lowercase=True)
    tokenizer.enable_truncation(8)
    tokenizer.enable_padding(length=8)
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    tokenizer_settings(folder)
    model = transformers.BertModel(bert_config(tokenizer))
    random_weights(model, folder)
    model.save_pretrained(folder)


def bert_torch(folder: Path) -> None:
    """A cased vocab.txt, and a zip archive with a task's head and the old names of the norms."""
    tokenizer = word_pieces(lowercase=False)
    tokenizer.save_model(str(folder))
    tokenizer_settings(folder, do_lower_case=False)
    weights = random_weights(transformers.BertForMaskedLM(bert_config(tokenizer)), folder)
    renamed = {
        name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta"): weight
        for name, weight in weights.items()
    }
    torch.save(renamed, folder / "pytorch_model.bin")


def roberta_old_torch(folder: Path) -> None:
    """CodeBERT's files, with one weight stored as a transpose and one as a slice."""
    tokenizer = tokenizers.ByteLevelBPETokenizer()
    marks = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    tokenizer.train_from_iterator(TRAINING_TEXT, special_tokens=marks, show_progress=False)
    tokenizer.save_model(str(folder))
    tokenizer_settings(folder)
    config = transformers.RobertaConfig(
        vocab_size=tokenizer.get_vocab_size(),
        max_position_embeddings=LIMIT + 2,
        num_hidden_layers=2,
        type_vocab_size=1,
        **SHAPE,
    )
    model = transformers.RobertaModel(config)
    random_weights(model, folder)
    layer = model.encoder.layer[0]
    layer.output.dense.weight.data = layer.output.dense.weight.data.t().contiguous().t()
    layer.attention.self.key.weight.data = torch.randn(24, 8)[8:16]
    path = folder / "pytorch_model.bin"
    torch.save(model.state_dict(), path, _use_new_zipfile_serialization=False)


def main() -> None:
    if len(sys.argv) > 1:
        encoder, out, *sources = sys.argv[1:]
        record(encoder, Path(out), SAMPLES + [Path(source).read_text() for source in sources])
        return
    torch.manual_seed(1)
    for make in [bert_safetensors, bert_torch, roberta_old_torch]:
        folder = Path(__file__).parent / make.__name__.replace("_", "-")
        folder.mkdir(exist_ok=True)
        make(folder)
        record(str(folder), folder / "reference.json", SAMPLES)


if __name__ == "__main__":
    main()
