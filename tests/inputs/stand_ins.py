"""Small imitations of what PyTorch and Spark hand over, which fail where the real ones do."""

import numpy as np


class Tensor:
    """NumPy can take it only without gradients, and not as bfloat16."""

    def __init__(self, values, requires_grad=False, dtype=None):
        self.values, self.requires_grad = np.asarray(values), requires_grad
        self.dtype = dtype or f"torch.{self.values.dtype}"
        self.shape, self.ndim = self.values.shape, self.values.ndim

    def __array__(self, dtype=None, copy=None):
        if self.requires_grad:
            raise RuntimeError("a tensor that tracks gradients cannot become an array")
        if self.dtype == "torch.bfloat16":
            raise TypeError("NumPy has no bfloat16")
        return self.values

    def __len__(self):
        return len(self.values)

    def __getitem__(self, key):
        return Tensor(self.values[key], self.requires_grad, self.dtype)

    def detach(self):
        return Tensor(self.values, False, self.dtype)

    def cpu(self):
        return self

    def float(self):
        return Tensor(self.values.astype(np.float32), self.requires_grad)

    def movedim(self, source, destination):
        return Tensor(np.moveaxis(self.values, source, destination), self.requires_grad)


class DenseVector:
    def __init__(self, values):
        self.values = values

    def toArray(self):
        return np.asarray(self.values)
