"""Prints the CPU seconds that onnxruntime takes for one embedding, on one thread: FOLDER WORDS TIMES."""

import sys
import time

import numpy
import onnxruntime  # type: ignore[import-untyped]

folder, words, times = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
options = onnxruntime.SessionOptions()
options.intra_op_num_threads = 1
model = onnxruntime.InferenceSession(f"{folder}/onnx/model.onnx", options)
ids = numpy.array([[101, *range(2000, 2000 + words), 102]])
inputs = {"input_ids": ids, "attention_mask": numpy.ones_like(ids), "token_type_ids": numpy.zeros_like(ids)}
model.run(None, inputs)
started = time.process_time()
for _ in range(times):
    model.run(None, inputs)[0].mean(axis=1)
print((time.process_time() - started) / times)
