"""Downloads the two models, and writes them into a directory as their servers read them."""

import json
import struct
import sys
from pathlib import Path

import gguf
import ml_dtypes  # noqa: F401  (teaches numpy bfloat16)
import numpy as np
from huggingface_hub import snapshot_download
from safetensors.numpy import load_file

CHAT = "HuggingFaceTB/SmolLM2-360M-Instruct"
SPEECH = "openai/whisper-base"


def download(name, cache):
    files = ["model.safetensors", "*.json", "merges.txt"]
    return Path(snapshot_download(name, cache_dir=cache, allow_patterns=files, ignore_patterns=["*/*"]))


def read_json(path):
    return json.loads(path.read_text(encoding="utf-8"))


def tokens_of(source):
    ids = read_json(source / "vocab.json")
    return sorted(ids, key=ids.get)


def interleave(weights, heads):
    """llama.cpp rotates neighbouring rows of a head, where the original rotates its two halves."""
    return weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)


def write_chat(source, target):
    config = read_json(source / "config.json")
    out = gguf.GGUFWriter(target, "llama")
    out.add_name(CHAT)
    out.add_block_count(config["num_hidden_layers"])
    out.add_context_length(config["max_position_embeddings"])
    out.add_embedding_length(config["hidden_size"])
    out.add_feed_forward_length(config["intermediate_size"])
    out.add_head_count(config["num_attention_heads"])
    out.add_head_count_kv(config["num_key_value_heads"])
    out.add_rope_freq_base(config["rope_theta"])
    out.add_layer_norm_rms_eps(config["rms_norm_eps"])

    tokens = tokens_of(source)
    special = {token["content"] for token in read_json(source / "tokenizer.json")["added_tokens"]}
    out.add_tokenizer_model("gpt2")
    out.add_tokenizer_pre("smollm")
    out.add_token_list(tokens)
    out.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
    gguf.SpecialVocab(source, load_merges=True).add_to_gguf(out)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, weights in load_file(source / "model.safetensors").items():
        weights = weights.astype(np.float32)
        if "q_proj" in name:
            weights = interleave(weights, config["num_attention_heads"])
        elif "k_proj" in name:
            weights = interleave(weights, config["num_key_value_heads"])
        kind = gguf.GGMLQuantizationType.Q8_0 if weights.ndim == 2 else gguf.GGMLQuantizationType.F32
        out.add_tensor(names.get_name(name, try_suffixes=[".weight"]), gguf.quantize(weights, kind), raw_dtype=kind)
    out.write_header_to_file()
    out.write_kv_data_to_file()
    out.write_tensors_to_file()
    out.close()


# These turn a tensor's name into whisper.cpp's, when applied in order.
SPEECH_RENAMES = [
    ("model.", ""), ("layers", "blocks"), ("self_attn", "attn"), ("encoder_attn", "cross_attn"),
    ("final_layer_norm", "mlp_ln"), ("_layer_norm", "_ln"), ("encoder.layer_norm", "encoder.ln_post"), ("layer_norm", "ln"),
    ("q_proj", "query"), ("k_proj", "key"), ("v_proj", "value"), ("out_proj", "out"), ("fc1", "mlp.0"), ("fc2", "mlp.2"),
    ("embed_positions.weight", "positional_embedding"), ("embed_tokens", "token_embedding"),
]
SPEECH_HEADER = [
    "vocab_size", "max_source_positions", "d_model", "encoder_attention_heads", "encoder_layers",
    "max_target_positions", "d_model", "decoder_attention_heads", "decoder_layers", "num_mel_bins",
]


def integers(*values):
    return struct.pack(f"<{len(values)}i", *values)


def write_speech(source, target):
    """Writes whisper.cpp's format, for which its makers publish no package."""
    config = read_json(source / "config.json")
    filters = np.array(read_json(source / "preprocessor_config.json")["mel_filters"], np.float32)
    byte_of = {letter: byte for byte, letter in gguf.vocab.bytes_to_unicode().items()}
    tokens = [bytes(byte_of[letter] for letter in token) for token in tokens_of(source)]
    with open(target, "wb") as out:
        half_precision = 1
        out.write(b"lmgg" + integers(*(config[key] for key in SPEECH_HEADER), half_precision))
        out.write(integers(*filters.shape) + filters.tobytes())
        out.write(integers(len(tokens)) + b"".join(integers(len(token)) + token for token in tokens))
        for name, weights in load_file(source / "model.safetensors").items():
            for old, new in SPEECH_RENAMES:
                name = name.replace(old, new)
            half = weights.ndim > 1 and "positional" not in name
            if "conv" in name and weights.ndim == 1:
                weights = weights[:, None]
            out.write(integers(weights.ndim, len(name), half, *reversed(weights.shape)) + name.encode())
            out.write(weights.astype(np.float16 if half else np.float32).tobytes())


directory = Path(sys.argv[1])
write_chat(download(CHAT, directory / "hub"), directory / "chat.gguf")
write_speech(download(SPEECH, directory / "hub"), directory / "speech.bin")
