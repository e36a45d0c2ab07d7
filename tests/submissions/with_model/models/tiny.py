"""SmolLM2-135M-Instruct, fetched from the Hub, written as GGUF and served on the loopback."""

import json
import os
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

from groundtruth.host.cache import cached
from tests.submissions.with_model.models.scripted import Served

REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct"
NAME = "SmolLM2-135M-Instruct"


@contextmanager
def serving(scratch):
    weights = cached(f"test-models/{NAME}.q8_0.gguf", _write_gguf)
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    command = ["llama-server", "--model", weights, "--host", "127.0.0.1", "--port", str(port)]
    command += ["--threads", "1", "--ctx-size", "4096", "--parallel", "1", "--jinja", "--offline"]
    log = scratch / "server.log"
    with log.open("w") as out:
        environment = {"PATH": os.environ["PATH"], "HOME": str(scratch)}
        server = subprocess.Popen(command, stdout=out, stderr=out, env=environment, cwd=scratch)
    try:
        while "server is listening" not in (said := log.read_text(errors="replace")):
            assert server.poll() is None, said
            time.sleep(0.1)
        yield Served(NAME, f"http://127.0.0.1:{port}/v1")
    finally:
        server.kill()
        server.wait()


def _write_gguf(target):
    import gguf
    from huggingface_hub import hf_hub_download

    def fetched(name):
        return Path(hf_hub_download(REPOSITORY, name))

    config = json.loads(fetched("config.json").read_bytes())
    writer = gguf.GGUFWriter(target, "llama")
    for add, key in [
        (writer.add_block_count, "num_hidden_layers"),
        (writer.add_context_length, "max_position_embeddings"),
        (writer.add_embedding_length, "hidden_size"),
        (writer.add_feed_forward_length, "intermediate_size"),
        (writer.add_head_count, "num_attention_heads"),
        (writer.add_head_count_kv, "num_key_value_heads"),
        (writer.add_layer_norm_rms_eps, "rms_norm_eps"),
        (writer.add_rope_freq_base, "rope_theta"),
    ]:
        add(config[key])

    fetched("tokenizer_config.json")  # SpecialVocab reads the chat template from it
    tokenizer = fetched("tokenizer.json")
    parsed = json.loads(tokenizer.read_bytes())
    special = {token["content"] for token in parsed["added_tokens"]}
    tokens = sorted(parsed["model"]["vocab"], key=parsed["model"]["vocab"].get)
    kinds = gguf.TokenType
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([kinds.CONTROL if one in special else kinds.NORMAL for one in tokens])
    gguf.SpecialVocab(tokenizer.parent, load_merges=True).add_to_gguf(writer)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    eight_bits = gguf.GGMLQuantizationType.Q8_0
    for name, values in _tensors(fetched("model.safetensors"), config):
        renamed = names.get_name(name, try_suffixes=[".weight"])
        if values.ndim == 1:
            writer.add_tensor(renamed, values)
        else:
            writer.add_tensor(renamed, gguf.quantize(values, eight_bits), raw_dtype=eight_bits)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _tensors(file, config):
    import gguf
    import numpy as np
    import safetensors

    head = config["hidden_size"] // config["num_attention_heads"]
    for name, stored in sorted(safetensors.deserialize(file.read_bytes())):
        assert stored["dtype"] == "BF16"
        raw = np.frombuffer(stored["data"], np.uint8)
        values = gguf.dequantize(raw, gguf.GGMLQuantizationType.BF16).reshape(stored["shape"])
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            # Transformers rotates row i of a head with row i + head/2; llama.cpp, neighbours.
            values = values[np.arange(len(values)).reshape(-1, 2, head // 2).mT.ravel()]
        yield name, values
