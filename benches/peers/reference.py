"""Writes what the tests expect: a tiny random BERT, and the states and labels that Hugging Face computes."""

import json
import string
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModel, AutoModelForTokenClassification, AutoTokenizer, BertConfig, BertModel, BertTokenizer

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "crates/neural/tests/data"
SENTENCES = [
    "Der Gesandte reiste gestern von Zürich nach Wien .",
    "On écrit de Neuchâtel que M . Favre est élu .",
    "The packet left Falmouth on 3 May 1852 .",
    "Bern",
]
NEWS = [
    "Mr . Gladstone addressed the Liberal Association at Manchester on Friday .",
    "The Cunard steamer Persia left Liverpool for New York with the American mails .",
    "General Sherman and Admiral Farragut were received by President Lincoln in Washington .",
    "A meeting of the Great Western Railway Company was held at Paddington .",
    "The French and Austrian envoys met near Lake Geneva , says the Times .",
    "Wheat was dull , and no business was done in barley .",
]
# How many numbers of each state are kept.
KEPT = 16


def make_tiny_bert(folder: Path) -> None:
    letters = string.ascii_letters + string.digits + "äöüßéèàâç"
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *string.punctuation, *letters]
    tokens += [f"##{letter}" for letter in letters]
    config = BertConfig(
        vocab_size=len(tokens),
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=4,
        intermediate_size=64,
        max_position_embeddings=64,
    )
    torch.manual_seed(1)
    model = BertModel(config, add_pooling_layer=False)
    # BERT starts its biases at 0 and its gains at 1, which would hide a mix-up between them.
    for parameter in model.parameters():
        parameter.data += 0.15 * torch.randn_like(parameter)
    model.save_pretrained(folder)
    tokenizer = BertTokenizer(vocab={token: index for index, token in enumerate(tokens)}, do_lower_case=False)
    tokenizer.backend_tokenizer.save(str(folder / "tokenizer.json"), pretty=False)


def write_states(model: Any, tokenizer: Any, name: str) -> None:
    lines = []
    for words in map(str.split, SENTENCES):
        encoding = tokenizer(words, is_split_into_words=True, return_tensors="pt")
        hidden = model(**encoding).last_hidden_state[0]
        firsts = [encoding.word_ids().index(word) for word in range(len(words))]
        states = [[round(value, 5) for value in hidden[first, :KEPT].tolist()] for first in firsts]
        lines.append(json.dumps({"words": words, "ids": encoding["input_ids"][0].tolist(), "states": states}))
    (DATA / name).write_text("[\n" + ",\n".join(lines) + "\n]\n")


def write_labels(name: str, path: Path) -> None:
    model, tokenizer = AutoModelForTokenClassification.from_pretrained(name), AutoTokenizer.from_pretrained(name)
    lines = []
    for words in map(str.split, NEWS):
        encoding = tokenizer(words, is_split_into_words=True, return_tensors="pt")
        best = model(**encoding).logits[0].argmax(-1).tolist()
        labels = [model.config.id2label[best[encoding.word_ids().index(word)]] for word in range(len(words))]
        lines.append(json.dumps({"words": words, "types": [label.rpartition("-")[2] for label in labels]}))
    path.write_text("[\n" + ",\n".join(lines) + "\n]\n")


def main() -> None:
    tiny = DATA / "tiny-bert"
    make_tiny_bert(tiny)
    tokenizer = BertTokenizer.from_pretrained(tiny, do_lower_case=False)
    write_states(BertModel.from_pretrained(tiny), tokenizer, "tiny-bert.json")
    for name, file in [
        ("google-bert/bert-base-multilingual-cased", "multilingual-bert.json"),
        ("FacebookAI/roberta-base", "roberta.json"),
        ("FacebookAI/xlm-roberta-base", "xlm-roberta.json"),
    ]:
        spaced = {"add_prefix_space": True} if file == "roberta.json" else {}
        write_states(AutoModel.from_pretrained(name), AutoTokenizer.from_pretrained(name, **spaced), file)
    write_labels("dslim/bert-base-NER", ROOT / "tests/cli/data/bert-base-ner.json")


if __name__ == "__main__":
    main()
