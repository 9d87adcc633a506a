"""Downloads a SmolLM2 checkpoint and writes it as an f16 GGUF: smollm_to_gguf.py MODEL OUT"""

import json
import sys
from pathlib import Path
from typing import Any

import gguf
import numpy
from huggingface_hub import snapshot_download

NORMAL_TOKEN, CONTROL_TOKEN = 1, 3


def add_vocabulary(writer: gguf.GGUFWriter, folder: Path) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_text())
    ranks, merges = tokenizer["model"]["vocab"], tokenizer["model"]["merges"]
    tokens = sorted(ranks, key=ranks.get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([CONTROL_TOKEN if one in special else NORMAL_TOKEN for one in tokens])
    writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in merges])
    writer.add_add_bos_token(False)
    settings = json.loads((folder / "tokenizer_config.json").read_text())
    writer.add_chat_template(settings["chat_template"])


def add_tensors(writer: gguf.GGUFWriter, folder: Path, config: dict[str, Any]) -> None:
    raw = (folder / "model.safetensors").read_bytes()
    start = 8 + int.from_bytes(raw[:8], "little")
    index = json.loads(raw[8:start])
    index.pop("__metadata__", None)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    rotated = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for name, tensor in index.items():
        if tensor["dtype"] != "BF16":
            sys.exit(f"{name} is {tensor['dtype']}, not BF16")
        low, high = (start + offset for offset in tensor["data_offsets"])
        widened = numpy.frombuffer(raw[low:high], "<u2").astype("<u4") << 16
        values = widened.view("<f4").reshape(tensor["shape"])
        if heads := rotated.get(name.split(".")[-2]):
            # GGUF interleaves the two rotary halves of each head.
            halves = values.reshape(heads, 2, -1, values.shape[1])
            values = halves.swapaxes(1, 2).reshape(values.shape)
        stored = values if values.ndim == 1 else values.astype("<f2")
        writer.add_tensor(names.get_name(name, try_suffixes=(".weight",)), stored)


def main(model: str, out: str) -> None:
    wanted = ["config.json", "tokenizer*.json", "model.safetensors"]
    download = Path(out).parent / "checkpoint"
    folder = Path(snapshot_download(model, local_dir=download, allow_patterns=wanted))
    config = json.loads((folder / "config.json").read_text())
    writer = gguf.GGUFWriter(out, "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    add_vocabulary(writer, folder)
    add_tensors(writer, folder, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
