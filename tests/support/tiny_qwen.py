"""A Qwen3 with random weights, small enough to run the real model code in an instant."""

import json

import numpy as np
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

WIDTH = 32
# Like the real template it has a switch for thinking, but it refuses to be used with that on.
TEMPLATE = (
    "{% if enable_thinking is not false %}{{ raise_exception('thinking is on') }}{% endif %}"
    "{% for message in messages %}{{ message.content }}<|im_end|>{% endfor %}"
)


def write_tiny_qwen(folder):
    from safetensors.numpy import save_file  # it comes with mlx-lm

    folder.mkdir(parents=True)
    letters = sorted(pre_tokenizers.ByteLevel.alphabet())
    tokenizer = Tokenizer(models.BPE({letter: n for n, letter in enumerate(letters)}, []))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    tokenizer.add_special_tokens(["<|im_end|>"])
    tokenizer.save(str(folder / "tokenizer.json"))
    settings = {
        "tokenizer_class": "PreTrainedTokenizerFast",
        "eos_token": "<|im_end|>",
        "chat_template": TEMPLATE,
    }
    (folder / "tokenizer_config.json").write_text(json.dumps(settings))
    config = {
        "model_type": "qwen3",
        "vocab_size": tokenizer.get_vocab_size(),
        "hidden_size": WIDTH,
        "intermediate_size": WIDTH,
        "head_dim": WIDTH,
        "num_hidden_layers": 1,
        "num_attention_heads": 1,
        "num_key_value_heads": 1,
        "max_position_embeddings": 4096,
        "rms_norm_eps": 1e-6,
        "rope_theta": 1e6,
        "tie_word_embeddings": True,
    }
    (folder / "config.json").write_text(json.dumps(config))
    norms = ("input_layernorm", "post_attention_layernorm", "self_attn.q_norm", "self_attn.k_norm")
    projections = [f"self_attn.{name}" for name in "qkvo"] + ["mlp.gate", "mlp.up", "mlp.down"]
    shapes = {"embed_tokens": (config["vocab_size"], WIDTH), "norm": (WIDTH,)}
    shapes |= {f"layers.0.{name}": (WIDTH,) for name in norms}
    shapes |= {f"layers.0.{name}_proj": (WIDTH, WIDTH) for name in projections}
    draw = np.random.default_rng(0).standard_normal
    weights = {f"model.{name}.weight": draw(shape, np.float32) for name, shape in shapes.items()}
    save_file(weights, folder / "model.safetensors")
    return folder
