"""Times a BERT tagger. Reads a JSON list of sentences, then tags them once for each further line and prints seconds.

The batches are sorted by length. The tagger's head is untrained, which costs the same. A `-small` peer has the shape
and the vocabulary of dateline's bundled model, and random weights.
"""

import argparse
import json
import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import batched
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForTokenClassification, AutoTokenizer, BertConfig, PreTrainedTokenizerFast, pipeline

ROOT = Path(__file__).resolve().parents[2]
COMPACT = ROOT / "models/compact"
INPUTS = ["input_ids", "attention_mask", "token_type_ids"]
LABELS = dict(enumerate(["O", *(f"{at}-{kind}" for kind in ("pers", "loc", "org", "prod", "time") for at in "BI")]))

type Tag = Callable[[list[str]], object]


def load_tokenizer(name: str | None) -> Any:
    if name:
        return AutoTokenizer.from_pretrained(name, model_max_length=512)
    return PreTrainedTokenizerFast(
        tokenizer_file=str(COMPACT / "tokenizer.json"),
        pad_token="[UNK]",
        model_max_length=512,
        model_input_names=INPUTS,
    )


def small_model(attention: str) -> Any:
    shape = json.loads((COMPACT / "model.json").read_text())["shape"]
    blocks, width, heads, size, inner = (
        shape["encoder"][it] for it in ("blocks", "width", "heads", "head_size", "inner")
    )
    config = BertConfig(
        vocab_size=shape["vocabulary"], num_hidden_layers=blocks, intermediate_size=inner, id2label=LABELS
    )
    model = AutoModelForTokenClassification.from_config(config, attn_implementation=attention)
    for layer in model.bert.encoder.layer:
        own = layer.attention.self
        own.query, own.key, own.value = (torch.nn.Linear(width, heads * size) for _ in range(3))
        own.num_attention_heads, own.all_head_size = heads, heads * size
        layer.attention.output.dense = torch.nn.Linear(heads * size, width)
    return model


def load_model(name: str | None, attention: str) -> Any:
    """A tagger that finds nothing, so that it spends no time on grouping made-up entities."""
    if name:
        model = AutoModelForTokenClassification.from_pretrained(
            name, id2label=LABELS, attn_implementation=attention, ignore_mismatched_sizes=True
        )
    else:
        model = small_model(attention)
    model.classifier.bias.data[0] = 100.0
    return model.eval()


def hugging_face(name: str | None, tokenizer: Any, dtype: Any, options: argparse.Namespace) -> Tag:
    torch.set_num_threads(options.threads)
    model = load_model(name, "sdpa").to(dtype)
    tagger = pipeline("ner", model=model, tokenizer=tokenizer, aggregation_strategy="simple", device=options.device)
    return lambda sentences: tagger(sentences, batch_size=options.batch)


def export(name: str | None, tokenizer: Any, target: Path) -> None:
    """Writes the graph with its attention and normalisation fused, and its weights in int8."""
    from onnxruntime.quantization import QuantType, quantize_dynamic
    from onnxruntime.transformers.optimizer import optimize_model

    plain, model = target.with_name("plain.onnx"), load_model(name, "eager")
    example = tokenizer(["Bern", "Paris , 3 May"], padding=True, return_tensors="pt", return_token_type_ids=True)
    axes = {it: {0: "batch", 1: "length"} for it in INPUTS}
    torch.onnx.export(
        model, tuple(example[it] for it in INPUTS), plain, input_names=INPUTS, dynamic_axes=axes, dynamo=False
    )
    own = model.bert.encoder.layer[0].attention.self
    fused = optimize_model(str(plain), "bert", num_heads=own.num_attention_heads, hidden_size=own.all_head_size)
    print("fused:", {kind: n for kind, n in fused.get_fused_operator_statistics().items() if n}, file=sys.stderr)
    fused.save_model_to_file(str(plain))
    quantize_dynamic(plain, target, weight_type=QuantType.QInt8, extra_options={"DefaultTensorType": 1})
    plain.unlink()


def onnx_runtime(name: str | None, tokenizer: Any, options: argparse.Namespace) -> Tag:
    import onnxruntime

    exported = ROOT / f".deps/peers/{options.peer}.onnx"
    if not exported.exists():
        export(name, tokenizer, exported)
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = options.threads
    session = onnxruntime.InferenceSession(exported, settings)
    inputs = {it.name: "int32" if "int32" in it.type else "int64" for it in session.get_inputs()}

    def tag(batch: tuple[str, ...]) -> object:
        ids = tokenizer(list(batch), padding=True, truncation=True, return_tensors="np", return_token_type_ids=True)
        return session.run(None, {it: ids[it].astype(kind) for it, kind in inputs.items()})[0].argmax(-1)

    return lambda sentences: [tag(batch) for batch in batched(sentences, options.batch)]  # noqa: B911


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", help="hugging-face or onnx-runtime, then -small, -bf16 or -fp16")
    parser.add_argument("--model", default="google-bert/bert-base-multilingual-cased")
    parser.add_argument("--threads", type=int, required=True)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--batches", type=int, nargs="+", default=[1, 8, 32], help="the fastest on a sample is used")
    options = parser.parse_args()

    variant = options.peer.rpartition("-")[2]
    name = None if variant == "small" else options.model
    tokenizer = load_tokenizer(name)
    sentences = sorted(json.loads(input()), key=lambda sentence: len(tokenizer.tokenize(sentence)))
    if options.peer.startswith("onnx-runtime"):
        tag = onnx_runtime(name, tokenizer, options)
    else:
        dtype = {"bf16": torch.bfloat16, "fp16": torch.float16}.get(variant, torch.float32)
        tag = hugging_face(name, tokenizer, dtype, options)

    def seconds(text: list[str], batch: int) -> float:
        options.batch, started = batch, time.perf_counter()
        tag(text)
        return time.perf_counter() - started

    # Runs of neighbours, so that a batch of the sample is padded as little as one of the whole text.
    sample = [it for run in [*batched(sentences, max(options.batches))][3::6] for it in run] or sentences  # noqa: B911
    seconds(sentences[:: len(sentences) // 8 + 1], 8)
    best = min(options.batches, key=partial(seconds, sample))
    print(f"{options.peer}: batches of {best}", file=sys.stderr)
    print(0, flush=True)
    for _ in sys.stdin:
        print(seconds(sentences, best), flush=True)


if __name__ == "__main__":
    main()
