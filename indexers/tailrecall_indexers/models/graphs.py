"""Write an ONNX graph as calls of its operators, with matrix products in float32 or int8."""

from typing import Any

import numpy as np
from onnx import helper, numpy_helper
from onnx.onnx_pb import TensorProto

FUSED = "com.microsoft"

_WEIGHT_STEPS = 63  # with more, the sums of AVX2's int8 instruction overflow
_STEPS, _ZERO = 127, np.uint8(128)


class Graph:
    def __init__(self, *, int8: bool) -> None:
        self._int8 = int8
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def constant(self, value: Any) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name

    def several(self, operator: str, count: int, *inputs: Any, **attributes: Any) -> list[str]:
        """Add an operator with `count` outputs, and return their names.

        An input that is a string names a value in the graph. Any other input becomes a constant.
        """
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        name = f"{operator}{len(self._nodes)}"
        outputs = [f"{name}.{n}" for n in range(count)]
        self._nodes.append(helper.make_node(operator, names, outputs, name, **attributes))
        return outputs

    def __call__(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        return self.several(operator, 1, *inputs, **attributes)[0]

    def products(self, rows: str, *matrices: Any, bound: float | None = None) -> list[str]:
        """Multiply `rows` by each of the matrices, and return the names of the products.

        For int8, `bound` is the magnitude that the rows' values stay within, if that is known.
        Otherwise each row gets a scale of its own. Either way, a text's result does not depend on
        the rest of its batch.
        """
        if not self._int8:
            return [self("MatMul", rows, np.float32(matrix)) for matrix in matrices]
        largest = None if bound else self("ReduceMax", self("Abs", rows), np.array([-1], np.int64))
        if largest:
            rows = self("Div", rows, self("Add", largest, np.float32(1e-12)))
        step = np.float32((bound or 1) / _STEPS)
        rounded, found = self("QuantizeLinear", rows, step, _ZERO), []
        for matrix in matrices:
            steps = np.float32(abs(matrix).max(axis=0) / _WEIGHT_STEPS + 1e-12)
            whole = np.int8(np.round(matrix / steps))
            product = self("MatMulIntegerToFloat", rounded, whole, step, steps, _ZERO, domain=FUSED)
            found.append(self("Mul", product, largest) if largest else product)
        return found

    def model(self, inputs: list[str], output: str, width: int) -> Any:
        """Return the finished ONNX model.

        Each input has a whole number for each token, and the output has a vector for each text.
        """
        value = helper.make_tensor_value_info
        given = [value(name, TensorProto.INT64, ["batch", "tokens"]) for name in inputs]
        made = [value(output, TensorProto.FLOAT, ["batch", width])]
        whole = helper.make_graph(self._nodes, "encoder", given, made, self._constants)
        opsets = [helper.make_opsetid("", 21), helper.make_opsetid(FUSED, 1)]
        return helper.make_model(whole, opset_imports=opsets, ir_version=10)
