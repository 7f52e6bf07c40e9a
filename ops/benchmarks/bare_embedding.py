"""A bare onnxruntime loop over the texts on stdin. Prints its seconds and its peak megabytes."""

import json
import os
import sys
import time

import numpy as np
import psutil

os.environ["ORT_DISABLE_TELEMETRY"] = "1"


def main(weights: str, tokenizer_file: str, threads: str) -> None:
    import onnxruntime
    from tokenizers import Tokenizer

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = int(threads)
    session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
    tokenizer = Tokenizer.from_file(tokenizer_file)
    tokenizer.no_padding()
    tokenizer.enable_truncation(256, stride=48)
    texts, start = json.load(sys.stdin), time.perf_counter()
    for text in texts:
        encoding = tokenizer.encode(text)
        for passage in (encoding, *encoding.overflowing):
            ids = np.array([passage.ids])
            inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
            session.run(None, inputs)[0].mean(axis=1)
    seconds = time.perf_counter() - start
    print(seconds, psutil.Process().memory_info().rss / 2**20)  # its arena never shrinks


if __name__ == "__main__":
    main(*sys.argv[1:])
